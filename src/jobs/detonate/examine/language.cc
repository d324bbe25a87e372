// Tells the language of a text that has no #! line.
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "jobs/detonate/examine/identify.h"

namespace blastcell::detonate {
namespace {

using Statements = std::vector<std::string>;

struct Language {
  const char* name;
  const char* interpreter;
  const char* extensions;  // A pattern, as is the next.
  const char* own_line;    // One that hardly occurs in the other languages.
};

constexpr Language kShell = {"shell", "bash", "sh|bash|ksh|zsh", ""};
constexpr auto kLanguages = std::to_array<Language>({
    {"python", "python3", "pyw?|pth",
     R"(^(import [\w., ]+(;|$|#)|from [\w.]+ import |def \w+\(.*:|class \w+.*:$|print\(|exec\(|)"
     R"(with open\(|open\(["'])|__import__\()"},
    {"perl", "perl", "pl|pm",
     R"(^(use (strict|warnings|Socket|\w+::)|my [$@%(]|sub \w+ *\{|print ".*;$|open\(my ))"},
    {"javascript", "node", "[cm]?js",
     R"(^((const|let|var) +[\w${[].*=|(async +)?function\b[ \w$*]*\([^)]|import .*from +["']|)"
     R"(export +(default|const|function|class) |["']use strict|[(!]+(async|function)\b)|)"
     R"(\b(console\.log|require)\(["'`]|\bmodule\.exports\b)"},
    {"ruby", "ruby", "rb",
     R"(^(require(_relative)? +["'].*[^;]$|puts\b|end$|def \w+[^:]*$)|\bdo \|\w)"},
    {"php", "php", R"(php\d?|phtml|phar)", R"(<\?(php\b|=))"},
});
constexpr char kProse[] = "txt|md|markdown|rst|adoc|log|csv|tsv|json|pem|crt|asc|ics|vcf";
constexpr char kOtherCode[] =
    "[ch](pp|xx)?|cc|go|rs|java|kt|cs|tsx?|jsx|lua|tcl|css|sql|ya?ml|toml|xml";

bool Matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

bool HasExtension(std::string_view name, const char* extensions) {
  return Matches(name, RE2(Cat(R"(\.()", extensions, ")$"), RE2::Latin1));
}

size_t CountMatches(const Statements& lines, const char* pattern) {
  const RE2 compiled(pattern, RE2::Latin1);
  return std::ranges::count_if(lines, [&](auto& line) { return Matches(line, compiled); });
}

size_t ShellLines(const Statements& lines) {
  static const Statements kCommands = Split(
      ". : [ [[ alias apt apt-get at awk base64 bash busybox case cat cd chattr chmod chown cp "
      "crontab curl date dd do done echo env esac eval exec exit export fi find grep head history "
      "hostname id ip iptables kill killall ln ls mkdir mkfifo mv nc nohup openssl perl pkill "
      "printf ps pwd python python3 rm sed service set setsid sh sleep source ssh sudo "
      "systemctl tar tee test tftp then touch trap true ulimit umask uname unset "
      "useradd wget whoami",
      ' ');
  return std::ranges::count_if(lines, [](const std::string& whole) {
    const std::string_view line = Trim(whole);
    const std::string_view word = line.substr(0, line.find_first_of(" \t;|&>"));
    const size_t equals = word.find('=');
    const bool assigns =
        equals != std::string::npos && equals > 0 && word.find_first_of("$(.,<\"{") > equals;
    return assigns || std::ranges::find(kCommands, word) != kCommands.end() ||
           word.starts_with('/') || word.starts_with("./") || line.ends_with("; then") ||
           line.ends_with("; do") || line.ends_with("; done") || line.ends_with("; fi");
  });
}

size_t Evidence(const Language& language, const Statements& lines) {
  return &language == &kShell ? ShellLines(lines) : CountMatches(lines, language.own_line);
}

// The one with the most lines of its own. A shell script may quote any other language.
const Language* LanguageOfContent(const Statements& lines) {
  constexpr char kQuotes[] =
      R"(^(cat .*<<|.*\b(python|perl|node|ruby|php)\S* .*(<<|-[cer] +["'])|(echo|printf) +["']<\?))";
  const bool is_shell = ShellLines(lines) * 4 >= lines.size();
  if (CountMatches(lines, kQuotes) > 0 && !lines[0].starts_with("<?")) {
    if (is_shell || ShellLines({lines[0]}) > 0) return &kShell;
  }
  if (Evidence(kLanguages.back(), lines) > 0) return &kLanguages.back();
  const auto evidence = [&](const Language& language) { return Evidence(language, lines); };
  const Language& best = *std::ranges::max_element(kLanguages, {}, evidence);
  if (evidence(best) > 0) return &best;
  return is_shell ? &kShell : nullptr;
}

const Language* LanguageOfName(std::string_view name) {
  for (const Language& language : kLanguages) {
    if (HasExtension(name, language.extensions)) return &language;
  }
  return HasExtension(name, kShell.extensions) ? &kShell : nullptr;
}

// Whether the content shows that the name is false.
bool Outweighs(const Language& found, const Language& named, const Statements& lines) {
  if (&found != &kShell) return Evidence(named, lines) < Evidence(found, lines);
  // Assignments, calls and `exit` read like the shell's in any language.
  return Evidence(named, lines) == 0 && ShellLines(lines) == lines.size() &&
         CountMatches(lines, R"(^\w+=|\()") == 0 && CountMatches(lines, "^exit") < lines.size();
}

Identity ScriptIn(const Language& language, std::string_view name, const Statements& lines) {
  Identity identity{.language = language.name, .interpreter = language.interpreter};
  constexpr char kModule[] = R"(^(import\b[^(]*["']|export +\w|export *\{))";
  if (identity.language == "javascript" && !name.ends_with(".mjs") &&
      CountMatches(lines, kModule) > 0) {
    identity.suffix = ".mjs";
  }
  return identity;
}

}  // namespace

Identity IdentifyLanguage(std::string_view name, const std::vector<std::string>& lines) {
  Statements statements;
  for (const std::string& line : lines) {
    const std::string_view text = Trim(line);
    if (!text.empty() && !text.starts_with('#') && !text.starts_with("//"))
      statements.emplace_back(text);
  }
  if (statements.empty()) return {SampleType::kText, "nothing but comments", Content::kPassive};
  const Language* named = LanguageOfName(name);
  const Language* found = LanguageOfContent(statements);
  if (named != nullptr) {
    const bool misnamed = found != nullptr && Outweighs(*found, *named, statements);
    return ScriptIn(misnamed ? *found : *named, name, statements);
  }
  const bool is_other_code = HasExtension(name, kOtherCode);
  // A manual quotes code, but does not begin with it.
  if (found != nullptr && !is_other_code &&
      (!HasExtension(name, kProse) || Evidence(*found, {statements[0]}) > 0)) {
    return ScriptIn(*found, name, statements);
  }
  constexpr char kCodeOrEncoded[] = R"(\w\(.*\)\s*([;{]|$)|\$[({]|&&|\| *(ba)?sh\b|[\w+/%\\]{200})";
  // A command line may name any program, so plain text must begin as no command does.
  const char* plain_start =
      HasExtension(name, kProse) ? R"(^([^a-z./]|[\w./-]+([^ \w./-]|$)))" : R"(^[A-Z][a-z]*[ ,])";
  const bool begins_plainly = CountMatches({statements[0]}, plain_start) > 0;
  if (found != nullptr || is_other_code || !begins_plainly ||
      CountMatches(statements, kCodeOrEncoded) > 0) {
    return {SampleType::kText,
            "text that may hold code, but is no script (give it a #! line if it is one)",
            Content::kUnknown};
  }
  return {SampleType::kText, "plain text", Content::kPassive};
}

}  // namespace blastcell::detonate
