#include "jobs/detonate/helpers/client.h"

#include <sys/socket.h>

#include "base/install.h"
#include "base/text.h"

namespace blastcell::detonate {
namespace {
constexpr Millis kTimeForReply = 300s;
}

Expected<Helper> Helper::Start(std::string_view program, std::string task) {
  auto [ours, theirs] = TRY(SocketPair(SOCK_SEQPACKET));
  jail::Spec spec;
  spec.program = Libexec(Cat("blastcell-", program));
  spec.args = {std::move(task)};
  spec.limits.memory_bytes = 1 << 30;
  spec.limits.file_bytes = 1 << 30;
  jail::Jail jail = TRY(jail::Jail::Start(spec, {theirs.get()}));
  return Helper(std::move(jail), std::move(ours));
}

Status Helper::Ask(std::string_view request, std::span<const int> fds) {
  deadline_ = After(kTimeForReply);
  ended_ = false;
  return SendPacket(socket_.get(), Cat(static_cast<char>(PacketTag::kMessage), request), fds,
                    deadline_);
}

Expected<std::optional<std::string>> Helper::Receive(PacketTag wanted) {
  while (!ended_) {
    if (Now() > deadline_) return Fail(Fault::kTimeout, "a jailed helper took too long");
    const Packet packet = TRY(ReceivePacket(socket_.get(), kMaxPacket, deadline_));
    if (packet.bytes.empty()) return Fail(Fault::kLab, "a jailed helper died");
    const auto tag = static_cast<PacketTag>(packet.bytes[0]);
    ended_ = tag == PacketTag::kEnd || tag == PacketTag::kError;
    if (tag == PacketTag::kError)
      return Fail(Fault::kBadInput, Printable(packet.bytes.substr(1, 2000)));
    if (tag == wanted && !ended_) return packet.bytes.substr(1);
  }
  return std::nullopt;
}

Expected<uint64_t> Helper::ReadData(uint64_t size, const Sink& sink) {
  uint64_t count = 0;
  while (count < size) {
    const std::optional<std::string> piece = TRY(Receive(PacketTag::kData));
    if (!piece) break;
    count += piece->size();
    TRY(sink(*piece));
  }
  return count;
}

Status Helper::Finish() {
  TRY(Receive(PacketTag::kEnd));
  return {};
}

}  // namespace blastcell::detonate
