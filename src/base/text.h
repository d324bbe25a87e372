#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/expected.h"

namespace blastcell {

std::string_view Trim(std::string_view text);
std::string Lower(std::string_view text);                               // ASCII only.
std::vector<std::string> Split(std::string_view text, char separator);  // Keeps empty parts.
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
uint64_t Occurrences(std::string_view text, std::string_view word);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);
std::optional<int64_t> ParseInteger(std::string_view text, int base = 10);  // The whole text.
bool IsZero(std::string_view bytes);
std::string Hex(std::string_view bytes);
std::string ShellQuote(std::string_view word);
// For execve: pointers into `strings`, and a null one.
std::vector<char*> CStrings(const std::vector<std::string>& strings);
std::string FormatSize(uint64_t bytes);  // "1.5 MiB".

// Valid UTF-8, in which each invalid byte is spelled \xNN.
std::string ValidUtf8(std::string_view bytes);
// Safe on a terminal and in a log: as ValidUtf8, and control and direction-changing characters
// are spelled out too. With `keep_lines`, line feeds and tabs stay.
std::string Printable(std::string_view bytes, bool keep_lines = false);
// Printable text that is safe in HTML content and in quoted attributes.
std::string EscapeHtml(std::string_view bytes);

}  // namespace blastcell
