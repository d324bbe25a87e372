#include <fcntl.h>
#include <unistd.h>

#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

constexpr size_t kMaxCrashes = 100;

std::string_view TextAfter(std::string_view line, std::string_view marker) {
  const size_t at = line.find(marker);
  return at == std::string_view::npos ? "" : line.substr(at + marker.size());
}

}  // namespace

CrashLog::CrashLog(bool from_now) : log_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (from_now) lseek(log_.get(), 0, SEEK_END);
}

// With print-fatal-signals, one line names the signal, and one of the next few the process.
std::vector<Crash> CrashLog::Read() {
  std::vector<Crash> crashes;
  char record[2048];
  while (crashes.size() < kMaxCrashes) {
    const ssize_t size = read(log_.get(), record, sizeof record);
    if (size < 0 && errno == EPIPE) continue;  // Older records were overwritten.
    if (size <= 0) break;
    const std::string_view line(record, size);
    if (const auto signal = TextAfter(line, "unexpected fatal signal "); !signal.empty()) {
      crashes.push_back({"", std::atoi(std::string(signal).c_str())});
    } else if (!crashes.empty() && crashes.back().process.empty()) {
      const std::string_view name = TextAfter(line, " Comm: ");
      crashes.back().process = name.substr(0, name.find(' '));
    }
  }
  return crashes;
}

}  // namespace blastcell::device
