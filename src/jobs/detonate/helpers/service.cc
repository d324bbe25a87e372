#include "jobs/detonate/helpers/service.h"

namespace blastcell::detonate {

int Serve(const std::function<Status(Packet& request)>& handle) {
  while (true) {
    auto request = ReceivePacket(0, kMaxPacket);
    if (!request || request->bytes.empty()) return 0;
    request->bytes.erase(0, 1);
    const Status done = handle(*request);
    const Status sent = done ? SendTagged(PacketTag::kEnd, "")
                             : SendTagged(PacketTag::kError, done.error().message.substr(0, 2000));
    if (!sent) return 1;
  }
}

Status SendTagged(PacketTag tag, std::string_view bytes) {
  return SendPacket(0, Cat(static_cast<char>(tag), bytes));
}

Status SendData(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += kDataPiece) {
    TRY(SendTagged(PacketTag::kData, bytes.substr(at, kDataPiece)));
  }
  return {};
}

}  // namespace blastcell::detonate
