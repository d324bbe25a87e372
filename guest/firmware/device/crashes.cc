#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

constexpr size_t kMaxCrashes = 100;
constexpr size_t kMaxRegisterBytes = 2000;
constexpr char kPlaceMark[] = "the place of ";

std::string TextAfter(std::string_view line, std::string_view marker) {
  const size_t at = line.find(marker);
  return std::string(at == std::string_view::npos ? "" : line.substr(at + marker.size()));
}

std::string FirstWord(const std::string& text) { return text.substr(0, text.find(' ')); }

bool HasRegisters(std::string_view line) {
  const auto both_hex = [](char a, char) { return std::isxdigit(a) != 0; };
  return std::search_n(line.begin(), line.end(), 8, '0', both_hex) != line.end() &&
         line.find(':') < 12;
}

}  // namespace

Status WatchForCrashes() {
  TRY(WriteFile("/proc/sys/kernel/print-fatal-signals", "1"));
  // The kernel then keeps the process until we have looked at it. It starts us in the initrd's
  // root, whose ".." is the disk that was mounted over it.
  TRY(WriteFile("/proc/sys/kernel/core_pipe_limit", "16"));
  return WriteFile("/proc/sys/kernel/core_pattern", Cat("|/..", kProgram, " crash %P"));
}

Status LogCrash(const std::string& pid) {
  if (chroot("/..") != 0) return FailErrno("cannot enter the disk");
  return WriteFile("/dev/kmsg", Cat("<7>", kPlaceMark, pid, " is ", Printable(PlaceOf(pid)), "\n"));
}

CrashLog::CrashLog(bool from_now) : log_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (from_now) lseek(log_.get(), 0, SEEK_END);
}

// With print-fatal-signals, one line names the signal, one of the next few the process, and the
// registers follow.
std::vector<Crash> CrashLog::Read() {
  std::vector<Crash> crashes;
  std::vector<std::string> pids;
  bool in_registers = false;
  for (char record[2048];;) {
    const ssize_t size = read(log_.get(), record, sizeof record);
    if (size < 0 && errno == EPIPE) continue;  // Older records were overwritten.
    if (size <= 0) break;
    const std::string line = Split(TextAfter({record, static_cast<size_t>(size)}, ";"), '\n')[0];
    if (const auto signal = TextAfter(line, "unexpected fatal signal "); !signal.empty()) {
      if (crashes.size() == kMaxCrashes) break;
      crashes.push_back({"", std::atoi(signal.c_str())});
      pids.emplace_back();
      in_registers = true;
    } else if (line.starts_with(kPlaceMark)) {
      const auto at = std::ranges::find(pids, FirstWord(TextAfter(line, kPlaceMark)));
      if (at != pids.end()) crashes[at - pids.begin()].place = TextAfter(line, " is ");
      in_registers = false;
    } else if (in_registers && crashes.back().process.empty()) {
      crashes.back().process = FirstWord(TextAfter(line, " Comm: "));
      pids.back() = FirstWord(TextAfter(line, " PID: "));
    } else if (line.find(" Comm: ") != std::string::npos) {
      in_registers = false;  // The kernel's own stack follows.
    } else if (in_registers && HasRegisters(line)) {
      std::string& registers = crashes.back().registers;
      if (registers.size() < kMaxRegisterBytes) registers += line + "\n";
    }
  }
  return crashes;
}

}  // namespace blastcell::device
