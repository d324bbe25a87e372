#include "cli/output.h"

#include <unistd.h>

#include <algorithm>

#include "base/fd.h"
#include "base/text.h"
#include "codec/json.h"

namespace blastcell::cli {
namespace {

bool has_printed = false;
Status output_status;

size_t Width(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void Say(std::string_view line) { (void)WriteAll(STDERR_FILENO, Printable(line) + "\n"); }

void Print(std::string_view text) {
  has_printed = true;
  if (output_status) output_status = WriteAll(STDOUT_FILENO, text);
}

void PrintJson(codec::View document, int indent) {
  // JSON escapes only the lowest control characters.
  const bool ascii = isatty(STDOUT_FILENO) != 0;
  Print(codec::ToJson(document).dump(indent, ' ', ascii, Json::error_handler_t::replace) + "\n");
}

void PrintTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], Width(Printable(row[at])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) {
      const std::string cell = Printable(row[at]);
      text += cell + std::string(widths[at] - Width(cell) + 2, ' ');
    }
    while (text.ends_with(' ')) text.pop_back();
    text += '\n';
  }
  Print(text);
}

bool HasPrinted() { return has_printed; }

Status OutputStatus() {
  if (output_status) return {};
  return Within("standard output", output_status.error());
}

}  // namespace blastcell::cli
