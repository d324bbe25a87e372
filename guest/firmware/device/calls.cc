#include "guest/firmware/device/calls.h"

#include <sys/uio.h>

#include "base/text.h"

namespace blastcell::device {
namespace {

iovec Remote(uint64_t address, size_t size) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
  return {reinterpret_cast<void*>(static_cast<uintptr_t>(address)), size};
}

}  // namespace

Calls Calls::Load() {
  Calls calls;
  for (const std::string& line : Split(ReadFile(kCallsFile).value_or(""), '\n')) {
    const std::vector<std::string> words = Split(line, ' ');
    const int64_t number = ParseInteger(words[0]).value_or(0);
    if (words.size() == 3) {
      calls.by_number[number] = {words[1], words[2]};
    } else if (number != 0) {
      calls.abi = static_cast<uint32_t>(number);
    }
  }
  return calls;
}

std::string Calls::NameOf(int64_t number) const {
  const auto call = by_number.find(number);
  return call == by_number.end() ? Cat("call ", number) : call->second.name;
}

std::string ReadMemory(pid_t pid, uint64_t address, size_t size) {
  std::string bytes(size, '\0');
  const iovec local = {bytes.data(), size};
  const iovec remote = Remote(address, size);
  bytes.resize(std::max<ssize_t>(process_vm_readv(pid, &local, 1, &remote, 1, 0), 0));
  return bytes;
}

std::string ReadText(pid_t pid, uint64_t address) {
  const std::string bytes = ReadMemory(pid, address, 255);
  return bytes.substr(0, bytes.find('\0'));
}

bool WriteMemory(pid_t pid, uint64_t address, std::string_view bytes) {
  const iovec local = {const_cast<char*>(bytes.data()), bytes.size()};
  const iovec remote = Remote(address, bytes.size());
  return process_vm_writev(pid, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(bytes.size());
}

std::string NameOfProcess(pid_t pid) {
  return Printable(Trim(ReadFile(Cat("/proc/", pid, "/comm")).value_or("")));
}

std::string FileOfDescriptor(pid_t pid, int64_t descriptor) {
  std::error_code gone;
  return std::filesystem::read_symlink(Cat("/proc/", pid, "/fd/", descriptor), gone);
}

}  // namespace blastcell::device
