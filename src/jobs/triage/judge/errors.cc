#include "jobs/triage/judge/errors.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/for_re2.h"
#include "base/text.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxFrames = 200;

std::string_view Tail(std::string_view text, size_t size) {
  return text.substr(text.size() - std::min(text.size(), size));
}

std::string Excerpt(std::string_view line) { return Printable(Trim(line).substr(0, 200)); }

// The first line that has a match.
std::string LineWith(std::string_view text, const std::string& pattern) {
  std::string line;
  RE2::PartialMatch(ForRe2(Tail(text, 8192)), RE2("(?m)^(.*?(?:" + pattern + ").*)$", RE2::Latin1),
                    &line);
  return Excerpt(line);
}

// The first group of each match.
std::vector<Frame> FramesIn(re2::StringPiece text, const char* pattern) {
  const RE2 frame(pattern, RE2::Latin1);
  std::vector<Frame> frames;
  for (std::string place;
       frames.size() < kMaxFrames && RE2::FindAndConsume(&text, frame, &place);) {
    frames.push_back({place});
  }
  return frames;
}

std::optional<FatalError> PythonError(std::string_view errors) {
  const size_t start = errors.rfind("Traceback (most recent call last):\n");
  if (start == std::string::npos) return std::nullopt;
  re2::StringPiece text(errors.data() + start, errors.size() - start);
  FatalError error;
  std::string message;
  RE2::PartialMatch(text, RE2(R"(\n([^ \n].*))", RE2::Latin1), &message);
  error.message = Excerpt(message);
  const RE2 frame(R"re(\n  File "(.*)", line \d+, in (.*))re", RE2::Latin1);
  for (std::string path, function; RE2::FindAndConsume(&text, frame, &path, &function);) {
    error.frames.push_back({path, function == "<module>" && !error.frames.empty()});
  }
  std::ranges::reverse(error.frames);
  return error;
}

std::optional<FatalError> NodeError(std::string_view errors) {
  std::string message;
  std::string stack;
  static const RE2 kError(R"((?m)^(\S*(?:Error|Exception)\b.*)\n(?:.*\n)*?((?: +at .*\n)+))",
                          RE2::Latin1);
  if (!RE2::PartialMatch(ForRe2(errors), kError, &message, &stack)) return std::nullopt;
  FatalError error{Excerpt(message), FramesIn(stack, R"((?:\(|at |file://)(/[^\s:()]+):\d+)")};
  // A module's own top level has this name, and the PoC's is the last.
  const std::vector<Frame> tops = FramesIn(stack, R"(at Object\.<anonymous> \((/[^\s:()]+):\d+)");
  for (Frame& frame : error.frames) {
    frame.loading = tops.size() > 1 && frame.place == tops[0].place;
  }
  return error;
}

std::optional<FatalError> JavaError(std::string_view errors) {
  std::string message;
  std::string stack;
  static const RE2 kError(R"(Exception in thread "main" (.*)\n(?:[^\t].*\n)*((?:\tat .*\n?)*))",
                          RE2::Latin1);
  if (!RE2::PartialMatch(ForRe2(errors), kError, &message, &stack)) return std::nullopt;
  // The frames of the runtime begin with a module's name and a slash.
  return FatalError{Excerpt(message), FramesIn(stack, R"(\tat ([\w$.]+)\.[\w$<>]+\()")};
}

}  // namespace

std::optional<FatalError> FindFatalError(std::string_view errors) {
  errors = Tail(errors, 64 << 10);
  for (const auto find : {PythonError, JavaError, NodeError}) {
    if (std::optional<FatalError> error = find(errors)) return error;
  }
  // Each has the line, and the place within it.
  for (
      const char* pattern :
      {R"((?m)^((\S+):\d+:in [`'].*?': .+ \([\w:]+\))$)",
       R"((?m)((?:Fatal|Parse) error: .* in (/\S+?)(?::| on line )\d+))",
       R"((?m)^(.+ at (/\S+) line \d+(?:, .*)?\.)\n?\z)",
       R"((?m)^((\S+): (?:line )?\d+: .*(?:unbound variable|parameter not set|[Bb]ad substitution).*))"}) {
    std::string line;
    std::string place;
    if (RE2::PartialMatch(ForRe2(errors), RE2(pattern, RE2::Latin1), &line, &place)) {
      return FatalError{Excerpt(line), {{place}}};
    }
  }
  return std::nullopt;
}

bool IsProgrammingError(std::string_view message) {
  static const RE2 kKind(
      R"(\b(Type|Attribute|Name|Reference|Key|Index|NoMethod|NoSuchMethod|FileNotFound)Error\b|NullPointerException)",
      RE2::Latin1);
  return RE2::PartialMatch(ForRe2(message), kKind);
}

std::string FindUsage(std::string_view output) {
  return LineWith(
      output,
      R"((?i:^(?:\[.\] *)?usage\b *:? +\S|(?:invalid|unrecognized|unknown) (?:option|argument|flag)|arguments are required))");
}

std::string FindMissingName(std::string_view output) {
  return LineWith(
      output,
      "has no attribute|cannot import name|No module named|unexpected keyword|required positional|"
      "is not a (?:function|constructor)|NoSuchMethod|undefined (?:method|function)");
}

std::string FindFaultyCommand(std::string_view errors) {
  std::string line = LineWith(
      errors,
      R"((?:argument|operator|expression|operand) expected|unexpected operator|too many arguments|missing [`']?\]|)"
      R"(missing argument|Illegal number|[Ss]yntax error|Unmatched|Invalid regular|^(?:Name|Attribute|Type)Error)");
  if (line.empty()) line = FindUsage(errors);
  return line.empty() ? FindStartFailure(errors) : line;
}

std::string FindStartFailure(std::string_view errors) {
  return LineWith(
      errors,
      R"(^(?:ModuleNotFoundError|ImportError|SyntaxError|IndentationError|TabError|Can't locate |Can't open perl script)|)"
      R"(: command not found|: (?:line )?\d+: (?:\S+: )+not found|^\S*sh: \S+: not found|can't open file|No module named|)"
      R"(Cannot find module|cannot load such file|bad interpreter|)"
      R"(error while loading shared libraries|' not found \(required by|Exec format error|)"
      R"(Could not find or load main class|syntax error near unexpected token|^\S+: \d+: Syntax error: |)"
      R"(aborted due to compilation errors|Could not open input file)");
}

}  // namespace blastcell::triage
