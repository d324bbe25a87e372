#include "engine/sandbox/console.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/text.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kKeptBytes = 256 << 10;
constexpr Millis kSilence = 1s;  // Lets us first read all that the agent sent before the halt.

// The lines are those of the kernel's kernel/reboot.c.
bool EndsInHalt(std::string_view output) {
  if (!output.ends_with('\n')) return false;
  output = Trim(output.substr(output.size() - std::min<size_t>(output.size(), 200)));
  std::string_view line = output.substr(output.rfind('\n') + 1);
  if (line.starts_with('[')) line = Trim(line.substr(line.rfind(']') + 1));  // The time.
  return line == "reboot: System halted" || line == "reboot: Power down" ||
         line == "reboot: Power off not available: System halted instead";
}

}  // namespace

Console::Console(Fd socket, std::function<void()> on_halt)
    : socket_(std::move(socket)), on_halt_(std::move(on_halt)), recorder_(&Console::Record, this) {}

Console::~Console() {
  shutdown(socket_.get(), SHUT_RDWR);
  recorder_.join();
}

void Console::Record() {
  char chunk[4096];
  while (const size_t count = ReadSome(socket_.get(), chunk).value_or(0)) {
    std::unique_lock lock(mutex_);
    kept_.append(chunk, count);
    total_ += count;
    if (kept_.size() > 2 * kKeptBytes) kept_.erase(0, kept_.size() - kKeptBytes);
    lock.unlock();
    if (EndsInHalt(kept_) && !Await(socket_.get(), POLLIN, After(kSilence))) {
      halted_ = true;
      on_halt_();
    }
  }
}

std::string Console::Read(uint64_t& from) const {
  const std::lock_guard lock(mutex_);
  const size_t count = std::min({total_ - std::min(from, total_), kept_.size(), kKeptBytes});
  from = total_;
  return kept_.substr(kept_.size() - count);
}

std::string Console::LastWords() const {
  const std::lock_guard lock(mutex_);
  for (const char* marker : {"init failed: ", "Kernel panic", "reboot: "}) {
    if (const size_t at = kept_.rfind(marker); at != std::string::npos) {
      const std::string line = kept_.substr(at, 200);
      return Printable(Trim(line.substr(0, line.find('\n'))));
    }
  }
  return "";
}

}  // namespace blastcell::sandbox
