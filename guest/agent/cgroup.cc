#include "guest/agent/cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/text.h"

namespace blastcell::guest {
namespace {

constexpr char kParent[] = "/sys/fs/cgroup/user.slice";
constexpr size_t kMaxSpares = 4;

std::vector<Cgroup>& Spares() {
  static std::vector<Cgroup> spares;
  return spares;
}

}  // namespace

Status Cgroup::SetUp() {
  TRY(MakeFolders(kParent));
  const std::string threads = TRY(ReadFile("/proc/sys/kernel/threads-max"));
  if (WriteFile("/sys/fs/cgroup/cgroup.subtree_control", "+pids")) {
    TRY(WriteFile(Path(kParent) / "pids.max", Cat(ParseInteger(Trim(threads)).value_or(2000) / 2)));
  }
  Cgroup first = TRY(Acquire());
  Cgroup second = TRY(Acquire());
  std::move(first).Release();
  std::move(second).Release();
  return {};
}

Expected<Cgroup> Cgroup::Acquire() {
  Cgroup cgroup;
  if (!Spares().empty()) {
    cgroup = std::move(Spares().back());
    Spares().pop_back();
    return cgroup;
  }
  static uint64_t count = 0;
  cgroup.path_ = Cat(kParent, "/session-", ++count, ".scope");
  TRY(MakeFolders(cgroup.path_));
  cgroup.folder_ = TRY(OpenFile(cgroup.path_, O_RDONLY | O_DIRECTORY));
  cgroup.events_ = TRY(OpenFile(cgroup.path_ / "cgroup.events", O_RDONLY));
  return cgroup;
}

void Cgroup::Release() && {
  // Some kernels kill whatever is cloned into a cgroup that was once killed.
  if (killed_ || Spares().size() >= kMaxSpares) {
    rmdir(path_.c_str());
  } else {
    Spares().push_back(std::move(*this));
  }
}

bool Cgroup::Empty() const {
  char text[64];
  const ssize_t count = pread(events_.get(), text, sizeof text, 0);
  return count <= 0 || std::string_view(text, count).starts_with("populated 0");
}

void Cgroup::Freeze(bool frozen) const {
  (void)WriteFile(path_ / "cgroup.freeze", frozen ? "1" : "0");
}

void Cgroup::Signal(int signal) {
  killed_ = killed_ || signal == SIGKILL;
  if (signal == SIGKILL && WriteFile(path_ / "cgroup.kill", "1")) return;
  for (const std::string& line : Split(ReadFile(path_ / "cgroup.procs").value_or(""), '\n')) {
    if (const auto pid = ParseInteger(line); pid && *pid > 1) kill(*pid, signal);
  }
}

}  // namespace blastcell::guest
