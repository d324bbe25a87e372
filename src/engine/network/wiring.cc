#include "engine/network/wiring.h"

#include <linux/if_tun.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/install.h"
#include "base/text.h"
#include "engine/network/protocol.h"

namespace blastcell::network {
namespace {

Expected<Process> StartSetup(const char* step, int network_namespace, Fd& answers) {
  auto [ours, theirs] = TRY(SocketPair(SOCK_SEQPACKET));
  answers = std::move(ours);
  return Process::Start({.argv = {Libexec("blastcell-netsetup"), step},
                         .clean_env = true,
                         .fds = {-1, -1, -1, theirs.get(), network_namespace}});
}

Expected<std::vector<Fd>> ReadAnswer(const Fd& answers) {
  auto packet = ReceivePacket(answers.get(), 4096, After(60s));
  if (!packet) return Within("the network's set-up", packet.error());
  if (packet->bytes == kSetupDone) return std::move(packet->fds);
  if (packet->bytes.empty()) return Fail(Fault::kLab, "the network's set-up ended early");
  return Fail(Fault::kLab, "the sandbox's network: ", Printable(packet->bytes));
}

}  // namespace

Expected<std::vector<Fd>> SocketsIn(int network_namespace) {
  Fd answers;
  const Process setup = TRY(StartSetup("sockets", network_namespace, answers));
  return ReadAnswer(answers);
}

Status Wiring::Begin() {
  setup_.emplace(TRY(StartSetup("create", -1, from_setup_)));
  std::vector<Fd> fds = TRY(ReadAnswer(from_setup_));
  tap_ = std::move(fds.at(0));
  namespace_ = std::move(fds.at(1));
  return {};
}

Expected<std::vector<Fd>> Wiring::Finish() { return ReadAnswer(Fd(std::move(from_setup_))); }

Status Wiring::ReleaseTap(uid_t user) {
  if (ioctl(tap(), TUNSETOWNER, user) != 0 || ioctl(tap(), TUNSETPERSIST, 1) != 0) {
    return FailErrno("cannot hand over the TAP device");
  }
  tap_.Reset();
  return {};
}

Expected<Fd> Wiring::NewSocket() {
  const std::lock_guard lock(mutex_);
  if (spare_sockets_.empty()) spare_sockets_ = TRY(SocketsIn(namespace_.get()));
  Fd socket = std::move(spare_sockets_.back());
  spare_sockets_.pop_back();
  return socket;
}

}  // namespace blastcell::network
