#include "engine/vmm/qemu/nbd.h"

#include <endian.h>

#include <cstring>

#include "engine/vmm/guest_disk.h"

namespace blastcell::vmm {
namespace {

// From the protocol's specification (proto.md of the NBD project). Numbers are big-endian.
constexpr uint64_t kOptionReplyMagic = 0x3e889045565a9;
constexpr uint32_t kRequestMagic = 0x25609513;
constexpr uint32_t kReplyMagic = 0x67446698;
constexpr uint16_t kFixedNewstyleWithoutZeroes = 3;
constexpr uint32_t kOptionGo = 7;
constexpr uint32_t kReplyAck = 1, kReplyInfo = 3, kReplyUnsupported = 0x80000001;
constexpr uint16_t kInfoExport = 0, kInfoBlockSize = 3, kHasFlags = 1;
constexpr uint16_t kRead = 0, kWrite = 1, kDisconnect = 2;
constexpr uint32_t kMaxTransfer = 1 << 20;

struct [[gnu::packed]] Option {
  uint64_t magic;
  uint32_t code, length;
};
struct [[gnu::packed]] Request {
  uint32_t magic;
  uint16_t flags, command;
  uint64_t cookie, offset;
  uint32_t length;
};
struct Reply {
  uint32_t magic, error;
  uint64_t cookie;
};

std::string Big16(uint16_t value) { return std::string(BytesOf(htobe16(value))); }
std::string Big32(uint32_t value) { return std::string(BytesOf(htobe32(value))); }
std::string Big64(uint64_t value) { return std::string(BytesOf(htobe64(value))); }

Status Negotiate(int socket, uint64_t size) {
  TRY(WriteAll(socket, "NBDMAGICIHAVEOPT" + Big16(kFixedNewstyleWithoutZeroes)));
  uint32_t client_flags = 0;
  TRY(ReadExactly(socket, WritableBytes(client_flags)));
  for (int round = 0; round < 16; ++round) {
    Option option{};
    TRY(ReadExactly(socket, WritableBytes(option)));
    char ignored[4096];
    if (be32toh(option.length) > sizeof ignored) break;
    TRY(ReadExactly(socket, {ignored, be32toh(option.length)}));
    const uint32_t code = be32toh(option.code);
    const auto reply = [code](uint32_t type, const std::string& data) {
      return Big64(kOptionReplyMagic) + Big32(code) + Big32(type) + Big32(data.size()) + data;
    };
    if (code == kOptionGo) {
      // No flush command: the written pages are scratch until a snapshot is kept.
      return WriteAll(
          socket, reply(kReplyInfo, Big16(kInfoExport) + Big64(size) + Big16(kHasFlags)) +
                      reply(kReplyInfo, Big16(kInfoBlockSize) + Big32(512) + Big32(image::kPage) +
                                            Big32(kMaxTransfer)) +
                      reply(kReplyAck, ""));
    }
    TRY(WriteAll(socket, reply(kReplyUnsupported, "")));
  }
  return Fail(Fault::kLab, "the VMM broke the disk protocol");
}

}  // namespace

Status ServeNbd(int socket, image::WritableImage& disk) {
  if (!Negotiate(socket, disk.size())) return {};  // The VMM will say why it could not start.
  std::string buffer;
  for (Request request{}; ReadExactly(socket, WritableBytes(request));) {
    const uint16_t command = be16toh(request.command);
    const uint32_t length = be32toh(request.length);
    if (command == kDisconnect) break;
    if (be32toh(request.magic) != kRequestMagic || length > kMaxTransfer ||
        (command != kRead && command != kWrite)) {
      return Fail(Fault::kLab, "the VMM broke the disk protocol");
    }
    const Reply reply{htobe32(kReplyMagic), 0, request.cookie};
    buffer.resize(sizeof reply + length);
    std::memcpy(buffer.data(), &reply, sizeof reply);
    const std::span<char> data = std::span(buffer).subspan(sizeof reply);
    if (command == kRead) {
      TRY(disk.Read(be64toh(request.offset), data));
    } else {
      if (!ReadExactly(socket, data)) break;
      TRY(WriteForGuest(disk, be64toh(request.offset), {data.data(), data.size()}));
      buffer.resize(sizeof reply);
    }
    if (!WriteAll(socket, buffer)) break;
  }
  return {};
}

}  // namespace blastcell::vmm
