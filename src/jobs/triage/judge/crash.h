#pragma once
#include <optional>
#include <string>
#include <vector>

// Tells crashes apart. Every input is hostile, and every result is short and printable.
namespace blastcell::triage {

struct Crash {
  std::string kind;  // "SIGSEGV", "heap-buffer-overflow", "kernel panic", "exit status 2".
  std::string program;
  // The top three, innermost first, without those of libc, the sanitizers and the kernel's own
  // reporting.
  std::vector<std::string> frames;
  // False for the PoC's own crash beside a service.
  bool in_target = true;
  std::string core_pid;  // The number of the process, if it left a core.

  // "SIGSEGV in parse < handle < main". Equal signatures make one group.
  [[nodiscard]] std::string Signature() const;
};

// `backtrace` is what `eu-stack -m -b` printed, or empty.
Crash SignalCrash(int signal, std::string_view program, std::string_view backtrace);
std::optional<Crash> FindSanitizerReport(std::string_view output);
std::optional<Crash> FindPanic(std::string_view output);  // Of Go or Rust.
std::optional<Crash> FindKernelCrash(std::string_view console);

}  // namespace blastcell::triage
