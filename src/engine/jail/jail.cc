#include "engine/jail/jail.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "base/hash.h"
#include "base/install.h"
#include "base/user_namespace.h"
#include "base/wire.h"
#include "engine/jail/delegation.h"
#include "engine/jail/launch.h"
#include "engine/jail/seccomp.h"

namespace blastcell::jail {

uid_t JailUser() {
  static const uid_t user = CanBecomeNobody() ? kNobody : geteuid();
  return user;
}

Expected<Jail> Jail::Start(const Spec& spec, std::vector<int> fds) {
  Launch launch{.spec = spec, .uid = JailUser()};
  launch.gid = launch.uid == geteuid() ? getegid() : kNobody;
  launch.filter = TRY(SeccompFilter(spec.system_calls));
  if (const auto& parent = DelegatedCgroup()) launch.cgroup = *parent / NewId("jail");

  auto [ours, theirs] = TRY(SocketPair(SOCK_SEQPACKET));
  TRY(SendPacket(ours.get(), wire::Encode(launch)));
  fds.resize(std::max<size_t>(fds.size(), 3), -1);
  const std::string lifeline = Cat(fds.size());
  fds.push_back(theirs.get());
  Process warden = TRY(Process::Start(
      {.argv = {Libexec("blastcell-warden"), lifeline}, .clean_env = true, .fds = fds}));
  theirs.Reset();
  Jail jail(std::move(warden), std::move(ours));

  Packet reply = TRY(ReceivePacket(jail.lifeline_.get(), 4096, After(60s)));
  const Launched launched = TRY(wire::Decode<Launched>(reply.bytes));
  if (reply.fds.empty()) {
    return Fail(Fault::kLab, "cannot jail ", Path(spec.program).filename(), ": ",
                launched.error.empty() ? "its warden died" : launched.error);
  }
  jail.program_ = std::move(reply.fds[0]);
  jail.pid_ = launched.pid;
  jail.limited_by_ = launch.cgroup.empty() ? "rlimits" : "cgroup v2 and rlimits";
  return jail;
}

Jail::~Jail() {
  if (!lifeline_) return;
  lifeline_.Reset();
  (void)warden_.Wait(After(60s));  // It kills the program and removes its cgroup.
}

Expected<int> Jail::Wait(Deadline deadline) const { return warden_.Wait(deadline); }

void Jail::Kill() const { syscall(SYS_pidfd_send_signal, program_.get(), SIGKILL, nullptr, 0); }

}  // namespace blastcell::jail
