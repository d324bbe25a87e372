#include "guest/tracer/idleness.h"

#include <utility>

#include "base/files.h"
#include "base/text.h"

namespace blastcell::guest {
namespace {

constexpr Millis kBetweenLooks = 250ms;

}  // namespace

std::string ReadProc(const char* path) { return ReadFile(path, 8 << 20).value_or(""); }

bool IsIdle() {
  return Occurrences(ReadProc("/proc/loadavg"), " 1/") > 0 &&
         Occurrences(ReadProc("/proc/stat"), "procs_blocked 0\n") > 0;
}

std::string OpenSockets() {
  const std::string table = ReadProc("/proc/net/sockstat") + ReadProc("/proc/net/sockstat6");
  std::string open;
  for (const std::string& line : Split(table, '\n')) {
    const std::vector<std::string> words = Split(line, ' ');  // As in "TCP: inuse 2 orphan 0".
    const bool is_ip =
        line.starts_with("TCP") || line.starts_with("UDP") || line.starts_with("RAW");
    if (is_ip && words.size() > 2 && words[2] != "0") open += words[0] + words[2];
  }
  return open;
}

std::string NetworkState(const std::string& usual) {
  const std::string open = OpenSockets();
  return open.empty() || open == usual ? "" : open + ReadProc("/proc/net/dev");
}

bool NetworkWait::Began() {
  if (Now() < next_look_) return false;
  next_look_ = After(kBetweenLooks);
  const std::string before = std::exchange(seen_, IsIdle() ? NetworkState(usual_) : "");
  return !seen_.empty() && seen_ == before && std::exchange(told_, seen_) != seen_;
}

}  // namespace blastcell::guest
