#include "engine/sandbox/console.h"

#include <sys/socket.h>

#include "base/text.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kKeptBytes = 256 << 10;

}  // namespace

Console::Console(Fd socket) : socket_(std::move(socket)), recorder_(&Console::Record, this) {}

Console::~Console() {
  shutdown(socket_.get(), SHUT_RDWR);
  recorder_.join();
}

void Console::Record() {
  char chunk[4096];
  while (const size_t count = ReadSome(socket_.get(), chunk).value_or(0)) {
    const std::lock_guard lock(mutex_);
    kept_.append(chunk, count);
    total_ += count;
    if (kept_.size() > 2 * kKeptBytes) kept_.erase(0, kept_.size() - kKeptBytes);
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
