#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "base/text_file.h"
#include "jobs/detonate/examine/identify.h"

namespace blastcell::detonate {
namespace {

using Words = std::initializer_list<std::string_view>;
using Lines = std::vector<std::string>;
constexpr size_t kHead = 64 << 10;  // How much of a text is looked at.
constexpr size_t npos = std::string::npos;

bool IsBinary(std::string_view bytes) {
  return bytes.find('\0') != npos ||
         std::ranges::count_if(bytes, [](unsigned char c) { return c < 9; }) * 100UL > bytes.size();
}

// A script may carry a binary payload after its text, and that must stay as it is.
void Adjust(std::string& bytes, std::vector<std::string>& adjustments) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    if (auto text = NormalizeText(bytes)) {
      bytes = std::move(*text);
      adjustments.emplace_back("converted from UTF-16 to UTF-8");
    }
  }
  if (bytes.starts_with("\xef\xbb\xbf")) {
    bytes.erase(0, 3);
    adjustments.emplace_back("removed the byte-order mark");
  }
  const size_t first_end = bytes.find_first_of("\r\n");
  if (first_end == npos || bytes[first_end] != '\r') return;
  const size_t zero = bytes.find('\0');
  const size_t text_size = zero == npos ? bytes.size() : bytes.rfind('\n', zero) + 1;
  const bool has_feeds = bytes.find('\n') != npos;
  std::string fixed;
  for (size_t i = 0; i < text_size; ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
    fixed += bytes[i] == '\r' && !has_feeds ? '\n' : bytes[i];
  }
  bytes.replace(0, text_size, fixed);
  adjustments.emplace_back(has_feeds ? "changed CRLF line ends to LF"
                                     : "changed CR line ends to LF");
}

size_t Starting(const Lines& lines, Words starts) {
  return std::ranges::count_if(lines, [&](const std::string& line) {
    return std::ranges::any_of(starts, [&](auto start) { return Trim(line).starts_with(start); });
  });
}

bool IsMail(const Lines& lines) {
  Lines head;
  for (const std::string& line : lines) {
    if (line.empty()) break;
    head.push_back(Lower(line));
  }
  if (head.empty() || (head[0].find(':') > head[0].find(' ') && !head[0].starts_with("from "))) {
    return false;
  }
  return Starting(head, {"from:", "to:", "subject:", "received:", "mime-version:", "content-type:",
                         "message-id:", "date:"}) >= 2;
}

bool IsForWindows(std::string_view name, const std::string& text) {
  const Words endings = {".bat", ".cmd", ".ps1", ".vbs", ".vbe",
                         ".jse", ".wsf", ".hta", ".reg", ".url"};
  return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); }) ||
         text.find("wscript.") != npos ||
         Starting(Split(text, '\n'), {"@echo off", "powershell", "param(", "invoke-", "iex ",
                                      "iex(", "set-executionpolicy", "on error resume next", "dim ",
                                      "cmd /c", "cmd.exe", "write-host"}) > 0;
}

bool IsPage(std::string_view name, const std::string& text) {
  const Words endings = {".htm", ".html", ".xhtml", ".svg"};
  return text.find("<?php") == npos &&
         (std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); }) ||
          Starting({text}, {"<!doctype html", "<html", "<script", "<svg"}) > 0);
}

bool IsDesktopEntry(const Lines& lines) {
  const auto first = std::ranges::find_if(
      lines, [](const std::string& line) { return !Trim(line).empty() && line[0] != '#'; });
  return first != lines.end() && Trim(*first) == "[Desktop Entry]";
}

Identity FromShebang(std::string_view line) {
  line = Trim(line.substr(2, 255));
  Identity identity{.type = SampleType::kScript,
                    .loader = std::string(line.substr(0, line.find_first_of(" \t")))};
  std::string_view program = identity.loader;
  if (program.ends_with("/env")) program = line.substr(line.find_last_of(" \t") + 1);
  program = program.substr(program.rfind('/') + 1);
  identity.language = program.ends_with("sh")         ? "shell"
                      : program.starts_with("python") ? "python"
                      : program.starts_with("node")   ? "javascript"
                      : program.starts_with("ruby")   ? "ruby"
                      : program.starts_with("php")    ? "php"
                                                      : program;
  return identity;
}

Identity Classify(std::string_view name, std::string_view head) {
  const Lines lines = Split(head, '\n');
  using enum SampleType;
  if (IsDesktopEntry(lines)) return {kDesktop};
  if (head.starts_with("#!")) return FromShebang(lines[0]);
  if (IsBinary(head.substr(0, 512))) return {kOther, "data of no known type", Content::kUnknown};
  if (Trim(head).empty()) return {kText, "nothing but white space", Content::kPassive};
  if (IsMail(lines)) return {kEml};
  const std::string text = Lower(head);
  if (IsPage(name, text)) return {kHtml};
  if (IsForWindows(name, text)) return {kText, "a Windows script"};
  return IdentifyLanguage(name, lines);
}

}  // namespace

Identity IdentifyText(std::string_view name, std::string& bytes) {
  std::vector<std::string> adjustments;
  Adjust(bytes, adjustments);
  if (const size_t start = bytes.find_first_not_of(" \t\n");
      start != 0 && start != npos && bytes.compare(start, 2, "#!") == 0) {
    bytes.erase(0, start);
    adjustments.emplace_back("removed white space before the #! line");
  }
  Identity identity = Classify(Lower(name), std::string_view(bytes).substr(0, kHead));
  // What follows the part that was looked at may be anything.
  if (identity.content == Content::kPassive && bytes.size() > kHead) {
    identity = {SampleType::kText, "text, of which the first 64 KiB are plain", Content::kUnknown};
  }
  if (IsRunnable(identity.type) || identity.type == SampleType::kEml)
    identity.adjustments = adjustments;
  return identity;
}

}  // namespace blastcell::detonate
