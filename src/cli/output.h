#pragma once
#include <string>
#include <vector>

#include "base/expected.h"
#include "codec/describe.h"

namespace blastcell::cli {

// A line of progress on standard error, made printable. It is a Progress.
void Say(std::string_view line);
// Results on standard output, byte for byte: the caller makes a guest's text Printable.
void Print(std::string_view text);
void PrintJson(codec::View document, int indent);  // ASCII on a terminal. -1: one line.
template <typename Described>
void PrintJson(const Described& document, int indent = 2) {
  PrintJson(codec::ViewOf(document), indent);
}
// Aligned columns, the first row being the heading. Cells are made printable.
void PrintTable(const std::vector<std::vector<std::string>>& rows);

bool HasPrinted();
Status OutputStatus();  // The first failure to print, if there was one.

}  // namespace blastcell::cli
