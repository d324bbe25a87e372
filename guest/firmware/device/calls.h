#pragma once
#include <sys/types.h>

#include <map>
#include <string>

#include "base/files.h"

// The system calls of the firmware's programs.
namespace blastcell::device {

inline constexpr char kCallsFile[] = "/run/calls";  // A plan's `syscalls`.

struct Call {
  std::string name;
  std::string arguments;  // A letter for each, as in standin/syscalls.
};

struct Calls {
  static Calls Load();
  [[nodiscard]] std::string NameOf(int64_t number) const;  // The number, if it is not listed.

  uint32_t abi = 0;  // As seccomp names it. 0 if the plan has no list.
  std::map<int64_t, Call> by_number;
};

// These return what they could read, and whether they could write.
std::string ReadMemory(pid_t pid, uint64_t address, size_t size);
std::string ReadText(pid_t pid, uint64_t address);  // Up to 255 bytes.
bool WriteMemory(pid_t pid, uint64_t address, std::string_view bytes);
std::string NameOfProcess(pid_t pid);
std::string FileOfDescriptor(pid_t pid, int64_t descriptor);

}  // namespace blastcell::device
