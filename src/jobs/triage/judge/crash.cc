#include "jobs/triage/judge/crash.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "base/for_re2.h"
#include "base/text.h"
#include "model/kernel_log.h"

namespace blastcell::triage {
namespace {

using Words = std::initializer_list<std::string_view>;
constexpr size_t kFrames = 3;
constexpr size_t kNowhere = std::string_view::npos;

std::string Clean(std::string_view text) { return Printable(Trim(text).substr(0, 120)); }

bool StartsWithAny(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.starts_with(word); });
}
bool HoldsAny(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != kNowhere; });
}

// Empty without the mark.
std::string_view Behind(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == kNowhere ? std::string_view() : text.substr(at + mark.size());
}
std::string_view Before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}
std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The first 2,000 lines, trimmed.
std::vector<std::string_view> Lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty() && lines.size() < 2000; text = Behind(text, "\n")) {
    lines.push_back(Trim(Before(text, "\n")));
  }
  return lines;
}

// `place` is the frame's module or source file. The names also cover static programs.
bool IsRuntime(std::string_view function, std::string_view place) {
  const Words plain = {"abort",  "raise",  "gsignal", "kill",   "pthread_kill", "_start",
                       "malloc", "calloc", "realloc", "free",   "cfree",        "start_thread",
                       "memcpy", "memset", "memmove", "strcpy", "strlen",       "clone3"};
  return std::ranges::count(plain, function) > 0 ||
         StartsWithAny(
             function,
             {"__asan",         "__ubsan",       "__tsan",         "__msan",    "__lsan",
              "__sanitizer",    "__interceptor", "___interceptor", "__libc_",   "__GI_",
              "__pthread",      "__assert",      "__stack_chk",    "__fortify", "__chk_fail",
              "__cxa",          "__mem",         "__str",          "_int_",     "malloc_printerr",
              "std::terminate", "operator new",  "operator delete"}) ||
         StartsWithAny(BaseName(place), {"libc.so", "libc-", "ld-linux", "ld-musl", "libpthread",
                                         "libstdc++", "libgcc_s", "libasan", "libubsan", "libtsan",
                                         "libclang_rt", "linux-vdso"}) ||
         HoldsAny(place, {"/libsanitizer/", "/compiler-rt/", "sysdeps/"});
}

void AddFrame(Crash& crash, std::string_view name) {
  if (crash.frames.size() < kFrames && !name.empty()) crash.frames.push_back(Clean(name));
}

// "#1 0x55d0 in parse(char*) /src/a.c:7", "#1 parse a.c:7 (toy+0x12)" or "#1 0x55d0 (/toy+0x12)".
void AddSanitizerFrame(Crash& crash, std::string_view line) {
  std::string_view rest = Trim(Behind(line, " "));
  if (rest.starts_with("0x")) rest = Trim(Behind(rest, " "));
  if (rest.starts_with("in ")) rest.remove_prefix(3);
  rest = Before(rest, " (BuildId");
  std::string_view place = rest.substr(rest.rfind(' ') + 1);
  if (place.starts_with('(')) place = Before(place.substr(1), ")");
  const std::string_view function =
      Before(Before(rest, "("), rest.starts_with("operator ") ? " /" : " ");
  if (!IsRuntime(function, place)) AddFrame(crash, function.empty() ? BaseName(place) : function);
}

// "parse+0x1a/0x40 [module]" without its offsets and the compiler's suffix; empty for other text.
std::string_view KernelFunction(std::string_view text) {
  if (text.find("+0x") == kNowhere) return {};
  const std::string_view name = Before(Before(text, "+0x"), ".");
  const bool reporting =
      StartsWithAny(name, {"dump_stack", "panic", "vpanic", "__die", "die", "oops_end", "show_",
                           "page_fault_oops", "exc_", "asm_exc_", "do_trap", "do_error_trap",
                           "kasan_", "__kasan", "__asan", "print_report", "print_address"});
  return reporting || name.find(' ') != kNowhere ? std::string_view() : name;
}

const char* NameOfFault(model::KernelFaultKind kind) {
  switch (kind) {
    case model::KernelFaultKind::kKasan:
      return "kernel KASAN report";
    case model::KernelFaultKind::kOops:
      return "kernel oops";
    case model::KernelFaultKind::kBug:
      return "kernel BUG";
    case model::KernelFaultKind::kPanic:
      break;
  }
  return "kernel panic";
}

}  // namespace

std::string Crash::Signature() const {
  const std::string place = frames.empty() ? program : Join(frames, " < ");
  return Cat(kind, place.empty() ? "" : " in ", place);
}

Crash SignalCrash(int signal, std::string_view program, std::string_view backtrace) {
  const char* name = sigabbrev_np(signal);
  Crash crash{name != nullptr ? Cat("SIG", name) : Cat("signal ", signal), Clean(program)};
  // "#0  0x5586 parse - toy", and below it "[build id]@0x5580+0x1139". The first thread crashed.
  const std::vector<std::string_view> lines = Lines(Before(Behind(backtrace, "TID "), "\nTID "));
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i].starts_with('#')) continue;
    const std::string rest = Cat(" ", Behind(Trim(Behind(lines[i], " ")), " "));
    const std::string_view function = Before(Trim(Before(rest, " - ")), "(");
    const std::string_view module = BaseName(Trim(Behind(rest, " - ")));
    if (IsRuntime(function, module)) continue;
    const bool placed = i + 1 < lines.size() && !lines[i + 1].starts_with('#');
    const std::string_view offset = placed ? Behind(lines[i + 1], "+") : "";
    AddFrame(crash, !function.empty() ? std::string(function)
                                      : Cat(module, offset.empty() ? "" : "+", offset));
  }
  return crash;
}

std::optional<Crash> FindSanitizerReport(std::string_view output) {
  Crash crash;
  size_t start = kNowhere;
  for (const char* mark :
       {"ERROR: AddressSanitizer: ", "WARNING: ThreadSanitizer: ", "ERROR: LeakSanitizer: ",
        "WARNING: MemorySanitizer: ", "ERROR: UndefinedBehaviorSanitizer: "}) {
    if (output.find(mark) >= start) continue;
    start = output.find(mark);
    const std::string_view line = Before(output.substr(start + strlen(mark)), "\n");
    crash.kind = Clean(Before(Before(Before(line, " on "), " ("), ":"));
  }
  if (start == kNowhere) {
    // "a.c:7:12: runtime error: ...". Go's panics have the same words, but no position.
    start = output.find(": runtime error: ");
    if (start == kNowhere || start == 0 ||
        isdigit(static_cast<unsigned char>(output[start - 1])) == 0) {
      return std::nullopt;
    }
    const std::string_view before = output.substr(0, start);
    crash = {"undefined behaviour", Clean(BaseName(before.substr(before.rfind('\n') + 1)))};
  }
  bool in_stack = false;
  for (const std::string_view line : Lines(output.substr(start))) {
    if (in_stack && !line.starts_with('#')) break;
    in_stack = line.starts_with('#');
    if (in_stack) AddSanitizerFrame(crash, line);
  }
  return crash;
}

std::optional<Crash> FindKernelCrash(std::string_view console) {
  const std::optional<model::KernelFault> fault = model::FindKernelFault(console);
  if (!fault) return std::nullopt;
  Crash crash{NameOfFault(fault->kind)};
  for (std::string_view line : Lines(Before(fault->report, "</TASK>"))) {
    if (line.starts_with('[')) line = Trim(Behind(line, "]"));
    if (line.starts_with("RIP: 0010:")) line.remove_prefix(10);
    const std::string_view function = KernelFunction(line);
    if (crash.frames.empty() || crash.frames.back() != function) AddFrame(crash, function);
  }
  return crash;
}

std::optional<Crash> FindPanic(std::string_view output) {
  static const RE2 kGo(
      R"((?m)^(panic|fatal error): (.*)\n(?:.*\n)*?goroutine \d+ .*\[running\]:\n((?:.+\n?)*))",
      RE2::Latin1);
  static const RE2 kRust(R"(thread '.*?'(?: \(\d+\))? panicked at (?:'.*', )?(\S+?:\d+))",
                         RE2::Latin1);
  std::string kind, message, stack;
  if (RE2::PartialMatch(ForRe2(output), kRust, &stack)) return Crash{"Rust panic", Clean(stack)};
  if (!RE2::PartialMatch(ForRe2(output), kGo, &kind, &message, &stack)) return std::nullopt;
  // The numbers in a message differ from run to run.
  Crash crash{Cat("Go ", kind, ": ", Clean(Before(Before(message, " ["), " with ")))};
  for (const std::string_view line : Lines(stack)) {
    if (line.ends_with(')') && !StartsWithAny(line, {"runtime.", "panic(", "created by "})) {
      AddFrame(crash, line.substr(0, line.rfind('(')));
    }
  }
  return crash;
}

}  // namespace blastcell::triage
