#include "engine/network/capture.h"

#include <fcntl.h>
#include <linux/if_packet.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <algorithm>
#include <cstring>

#include "base/guarded.h"
#include "base/text.h"

namespace blastcell::network {
namespace {

constexpr uint32_t kMaxFrame = 66 << 10;  // Offloading joins segments up to 64 KiB.
constexpr int kFramesAtOnce = 16384;      // More than the socket holds, yet a flood ends a call.
constexpr int kBufferBytes = 8 << 20;

struct FileHeader {
  uint32_t magic = 0xa1b2c3d4;
  uint16_t major = 2, minor = 4;
  uint32_t zone = 0, accuracy = 0;
  uint32_t snap_length = kMaxFrame;
  uint32_t link_type = 1;  // Ethernet.
};

struct RecordHeader {
  uint32_t seconds, microseconds, kept, length;
};

// Appends the next frame as a pcap record; false if none is waiting.
bool ReadRecord(int socket, int64_t clock_offset_ms, std::string& records, bool& heard_guest) {
  char frame[kMaxFrame];
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(timeval))];
  iovec part{frame, sizeof frame};
  sockaddr_ll source{};
  msghdr message{.msg_name = &source,
                 .msg_namelen = sizeof source,
                 .msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control,
                 .msg_controllen = sizeof control};
  const ssize_t length = recvmsg(socket, &message, MSG_DONTWAIT | MSG_TRUNC);
  if (length < 0) return false;
  heard_guest = heard_guest || source.sll_pkttype != PACKET_OUTGOING;
  timeval time{};
  if (cmsghdr* stamp = CMSG_FIRSTHDR(&message)) std::memcpy(&time, CMSG_DATA(stamp), sizeof time);
  const int64_t micros =
      std::max<int64_t>(time.tv_sec * 1'000'000 + time.tv_usec + clock_offset_ms * 1000, 0);
  const RecordHeader header{static_cast<uint32_t>(micros / 1'000'000),
                            static_cast<uint32_t>(micros % 1'000'000),
                            std::min<uint32_t>(length, kMaxFrame), static_cast<uint32_t>(length)};
  records.append(BytesOf(header)).append(frame, header.kept);
  return true;
}

}  // namespace

Capture::Capture(Fd socket, Path scratch)
    : socket_(std::move(socket)), scratch_(std::move(scratch)) {
  // Only root may go past net.core.rmem_max. The buffer takes memory only while it holds frames.
  if (setsockopt(fd(), SOL_SOCKET, SO_RCVBUFFORCE, &kBufferBytes, sizeof kBufferBytes) != 0) {
    setsockopt(fd(), SOL_SOCKET, SO_RCVBUF, &kBufferBytes, sizeof kBufferBytes);
  }
}

Status Capture::Append(std::string_view records) {
  if (size_ + records.size() > kMaxCaptureBytes) {
    return Fail(Fault::kLab, "it reached its limit of ", FormatSize(kMaxCaptureBytes));
  }
  if (!file_) file_ = TRY(UnnamedFile(scratch_));
  TRY(WriteAt(file_.get(), records, size_));
  size_ += records.size();
  return {};
}

bool Capture::Drain() {
  const std::lock_guard lock(mutex_);
  const Status kept = Guarded([this]() -> Status {
    std::string records;
    for (int count = 1, more = 1; more != 0 && stopped_.empty(); ++count) {
      more = ReadRecord(fd(), clock_offset_ms_, records, heard_guest_) && count < kFramesAtOnce;
      if (records.empty() || (more != 0 && records.size() < kMaxFrame)) continue;
      TRY(Append(records));
      records.clear();
    }
    return {};
  });
  if (!kept) stopped_ = kept.error().message;
  if (stopped_.empty()) return true;
  const int least = 0;
  setsockopt(fd(), SOL_SOCKET, SO_RCVBUF, &least, sizeof least);
  return false;
}

bool Capture::GuestWasSilent() {
  const bool is_whole = Drain();
  const std::lock_guard lock(mutex_);
  return is_whole && !heard_guest_;
}

std::vector<std::string> Capture::Cuts() {
  Drain();
  const std::lock_guard lock(mutex_);
  if (!stopped_.empty()) return {Cat("the packet capture stopped: ", stopped_)};
  tpacket_stats since_last{};
  socklen_t size = sizeof since_last;
  getsockopt(fd(), SOL_PACKET, PACKET_STATISTICS, &since_last, &size);
  dropped_ += since_last.tp_drops;
  if (dropped_ == 0) return {};
  return {Cat("the packet capture lacks ", dropped_, " packets that came too fast")};
}

Status Capture::Save(const Path& file) {
  Drain();
  uint64_t size = 0;
  int records = -1;
  {
    const std::lock_guard lock(mutex_);
    size = size_;
    records = file_.get();
  }
  const Fd out = TRY(OpenFile(file, O_WRONLY | O_CREAT | O_TRUNC, 0644));
  TRY(WriteAll(out.get(), BytesOf(FileHeader{})));
  std::string chunk;
  for (uint64_t at = 0; at < size; at += chunk.size()) {
    chunk.resize(std::min<uint64_t>(size - at, 256 << 10));
    TRY(ReadAt(records, chunk, at));
    TRY(WriteAll(out.get(), chunk));
  }
  return {};
}

}  // namespace blastcell::network
