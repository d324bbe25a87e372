// RFC 1350, answered from the port that was asked. Options are ignored, as RFC 2347 allows.
#include "base/text.h"
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/content.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

enum Operation { kRead = 1, kWrite, kData, kAcknowledge };
constexpr size_t kBlockBytes = 512;

std::string Header(Operation operation, uint16_t block) {
  return BigEndian(operation << 16 | block, 4);
}

Reply Block(const TftpState& state, size_t done) {
  if (done * kBlockBytes > state.content.size()) return std::nullopt;
  return Header(kData, done + 1) + state.content.substr(done * kBlockBytes, kBlockBytes);
}

}  // namespace

bool LooksLikeTftp(std::string_view first) {
  Cursor cursor(first);
  const uint32_t operation = cursor.Number(2);
  cursor.Until('\0');
  const std::string mode = Lower(cursor.Until('\0'));
  return (operation == kRead || operation == kWrite) && (mode == "octet" || mode == "netascii");
}

Reply AnswerTftp(Exchange& exchange, std::string_view payload) {
  TftpState& state = exchange.tftp;
  Cursor cursor(payload);
  const uint32_t operation = cursor.Number(2);
  if (LooksLikeTftp(payload)) {
    const std::string path = cursor.Until('\0');
    state = {.uploading = operation == kWrite};
    state.receipt = exchange.Note(
        Kind::kTransfer,
        {FieldOf<&model::Transfer::service>("tftp"),
         FieldOf<&model::Transfer::direction>(state.uploading ? model::Direction::kUpload
                                                              : model::Direction::kDownload),
         FieldOf<&model::Transfer::path>(path)});
    if (state.uploading) return Header(kAcknowledge, 0);
    state.content = ContentForFile(path, exchange.world.marks).bytes;
    state.receipt.Append(kTransferBody, state.content);
    return Block(state, 0);
  }
  const uint16_t block = cursor.Number(2);
  if (operation == kAcknowledge && !state.uploading) return Block(state, block);
  if (operation != kData || !state.uploading) {
    exchange.receipt.Append(kDataBody, payload);
    return std::nullopt;
  }
  if (block == static_cast<uint16_t>(state.block + 1)) {
    state.block = block;
    state.receipt.Append(kTransferBody, cursor.rest());
  }
  return Header(kAcknowledge, state.block);
}

}  // namespace blastcell::network::helper
