#pragma once
#include <optional>
#include <string>
#include <string_view>

// Finds the signs of a crashed Linux kernel in a guest's console text, which is hostile.
namespace blastcell::model {

// The last line that begins "Kernel panic", printable and cut short. Empty if there is none.
std::string FindKernelPanic(std::string_view console);

enum class KernelFaultKind { kKasan, kOops, kBug, kPanic };

struct KernelFault {
  KernelFaultKind kind = KernelFaultKind::kPanic;
  bool breakpoint = false;  // The kernel met an int3 instruction that it did not expect.
  std::string_view report;  // The console from the fault on, as it was.
};

// The first fault, which is the cause of any panic after it. The kernel may have outlived it.
std::optional<KernelFault> FindKernelFault(std::string_view console);

}  // namespace blastcell::model
