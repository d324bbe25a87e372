#include "model/kernel_log.h"

#include "base/text.h"

namespace blastcell::model {

std::string FindKernelPanic(std::string_view console) {
  constexpr size_t kMaxBytes = 200;
  const size_t start = console.rfind("Kernel panic");
  if (start == std::string_view::npos) return "";
  const std::string_view words = console.substr(start, kMaxBytes);
  return Printable(words.substr(0, words.find_first_of("\r\n")));
}

std::optional<KernelFault> FindKernelFault(std::string_view console) {
  using enum KernelFaultKind;
  constexpr std::string_view kOopsMark = "Oops: ";
  constexpr std::pair<std::string_view, KernelFaultKind> kMarks[] = {
      {"BUG: KASAN: ", kKasan},
      {"BUG: kernel NULL pointer dereference", kOops},
      {"BUG: unable to handle ", kOops},
      {"general protection fault, ", kOops},
      {kOopsMark, kOops},
      {"kernel BUG at ", kBug},
      {"Kernel panic - not syncing: ", kPanic}};
  KernelFault fault;
  size_t start = std::string_view::npos;
  for (const auto& [mark, kind] : kMarks) {
    const size_t at = console.find(mark);
    if (at >= start) continue;
    start = at;
    fault.kind = kind;
  }
  if (start == std::string_view::npos) return std::nullopt;
  // Only newer kernels put "Oops: " before it. In the others, the first mark is the panic after it.
  fault.breakpoint = console.find("int3: 0000 [#") <= start + kOopsMark.size();
  fault.report = console.substr(start);
  return fault;
}

}  // namespace blastcell::model
