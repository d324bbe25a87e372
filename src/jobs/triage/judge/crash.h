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
  // False for the PoC's own crash beside a service, and for one that the emulator may have caused.
  bool in_target = true;
  std::string core_pid;  // The number of the process, if it left a core.

  // "SIGSEGV in parse < handle < main". Equal signatures make one group.
  [[nodiscard]] std::string Signature() const;
};

// `backtrace` is what `eu-stack -m -b` printed, or empty.
Crash SignalCrash(int signal, std::string_view program, std::string_view backtrace);
std::optional<Crash> FindSanitizerReport(std::string_view output);
// Linux patches its own code behind a passing breakpoint. Where one emulated CPU translates that
// code while another patches it (`emulated_smp`), QEMU can keep the breakpoint, and the kernel dies
// of it.
std::optional<Crash> FindKernelCrash(std::string_view console, bool emulated_smp = false);

// The line of a failed command's output which says that it lacked an interpreter, a module or a
// library, or could not be compiled. Empty if there is none.
std::string FindStartFailure(std::string_view output);
// The exception that a Python or Java program died of. Empty for other output.
std::string FindUncaughtException(std::string_view output);

}  // namespace blastcell::triage
