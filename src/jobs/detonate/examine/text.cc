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

size_t ShellLines(const Lines& lines) {
  static const Lines kCommands = Split(
      ". : [ [[ alias apt apt-get at awk base64 bash busybox case cat cd chattr chmod chown cp "
      "crontab curl date dd do done echo env esac eval exec exit export fi find grep head history "
      "hostname id ip iptables kill killall ln ls mkdir mkfifo mv nc nohup openssl perl pkill "
      "printf "
      "ps pwd python python3 rm sed service set setsid sh sleep source ssh sudo systemctl tar tee "
      "test tftp then touch trap true ulimit umask uname unset useradd wget whoami",
      ' ');
  return std::ranges::count_if(lines, [](const std::string& whole) {
    const std::string_view line = Trim(whole);
    const std::string_view word = line.substr(0, line.find_first_of(" \t;|&>"));
    const size_t equals = word.find('=');
    const bool assigns = equals != npos && equals > 0 && word.find_first_of("$(.,<\"{") > equals;
    return assigns || std::ranges::find(kCommands, word) != kCommands.end() ||
           word.starts_with('/') || word.starts_with("./") || line.ends_with("; then") ||
           line.ends_with("; do") || line.ends_with("; done") || line.ends_with("; fi");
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

std::string GuessLanguage(std::string_view name, const Lines& lines) {
  if (Starting(lines, {"<?php"}) > 0) return "php";
  // Evidence for these two is rare in a shell script, unless it embeds one of them.
  const bool embeds = std::ranges::any_of(lines, [](const std::string& line) {
    return (line.find("python") != npos || line.find("perl") != npos || line.starts_with("cat ")) &&
           (line.find("<<") != npos || line.ends_with(" '") || line.ends_with(" \""));
  });
  const size_t perl =
      Starting(lines, {"use strict", "use warnings", "use IO::", "use Socket", "my $", "my @",
                       "my %", "my (", "sub ", "print \"", "open(my "});
  const size_t python = Starting(lines, {"import ", "def ", "print(", "exec(", "__import__(",
                                         "with open(", "open(\"", "open('"}) +
                        std::ranges::count_if(lines, [](const std::string& line) {
                          return line.starts_with("from ") && line.find(" import ") != npos;
                        });
  if (!embeds && perl + python > 0) return perl > python ? "perl" : "python";
  if (name.ends_with(".py")) return "python";
  if (name.ends_with(".pl")) return "perl";
  const size_t statements = lines.size() - Starting(lines, {"#"}) - std::ranges::count(lines, "");
  const size_t shell = ShellLines(lines);
  return (shell > 0 && shell * 4 >= statements) || name.ends_with(".sh") ? "shell" : "";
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
                                                      : program;
  return identity;
}

Identity Classify(std::string_view name, std::string_view head) {
  const Lines lines = Split(head, '\n');
  if (head.starts_with("#!")) return FromShebang(lines[0]);
  if (IsBinary(head.substr(0, 512))) return {.refusal = "data of no known type", .inert = true};
  if (Trim(head).empty()) return {.refusal = "nothing but white space", .inert = true};
  if (IsMail(lines)) return {.type = SampleType::kEml};
  if (Starting(Split(Lower(head), '\n'), {"@echo off", "powershell", "param(", "invoke-", "iex ",
                                          "iex(", "set-executionpolicy", "on error resume next",
                                          "dim ", "cmd /c", "cmd.exe", "write-host"}) > 0) {
    return {.refusal = "a Windows script"};
  }
  Identity identity{.type = SampleType::kScript, .language = GuessLanguage(Lower(name), lines)};
  if (identity.language.empty()) {
    return {.refusal = "text that does not look like a script (give it a #! line if it is one)",
            .inert = true};
  }
  identity.interpreter = identity.language == "shell"    ? "bash"
                         : identity.language == "python" ? "python3"
                                                         : identity.language;
  return identity;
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
  Identity identity = Classify(name, std::string_view(bytes).substr(0, kHead));
  if (identity.refusal.empty()) identity.adjustments = adjustments;
  return identity;
}

}  // namespace blastcell::detonate
