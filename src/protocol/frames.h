#pragma once
#include <endian.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/fd.h"

// The agent channel: one byte stream that carries frames for many numbered streams.
//
// A snapshot may break the byte stream, and a restored guest always gets a new one. So the host
// sends kQuiesce first and waits for kQuiet. Neither side then sends anything until the next
// kHello, and no frame is ever in flight across a snapshot.
namespace blastcell::protocol {

inline constexpr uint32_t kVersion = 1;
inline constexpr uint32_t kVsockPort = 1024;  // Where there is no virtio-serial port.
inline constexpr size_t kMaxChunk = 64 << 10;
inline constexpr size_t kMaxRequest = 1 << 20;
inline constexpr size_t kWindow = 1 << 20;  // What one side may send on a stream before kCredit.
inline constexpr std::string_view kParked = "parked";

enum Type : uint8_t {
  // On stream 0.
  kHello = 1,  // Hello
  kWelcome,    // Welcome
  kQuiesce,
  kQuiet,
  // From the host, each opening a stream.
  kExec = 16,  // Command
  kPutFile,    // FileRequest; the content follows as kData.
  kGetFile,    // FileRequest
  kStat,       // FileRequest; answered by one FileInfo.
  kList,       // FileRequest; answered by a Listing.
  kRemove,     // FileRequest
  kFlush,
  kConnect,  // Number: a port. Answered by a byte of kErrorData, then the connection's bytes.
  kTrace,    // The tracer's options. Answered by a byte of kErrorData, then the trace.
  // Ends the streams of the trace and of the command that it watches, with kParked as the reason,
  // and freezes that command. Both then wait for kAdopt, also in copies of this machine.
  kPark,
  kAdopt,  // Number: kTrace or kExec. The parked one goes on, on this stream.
  kAge,    // Number: the milliseconds of uptime that the guest shall have.
  // On an open stream.
  kData = 48,
  kErrorData,
  kCredit,  // Number
  kCloseWrite,
  kAbort,
  kResize,   // Number: rows << 16 | columns
  kSignal,   // Number
  kEnd,      // Ending
  kRefused,  // Refusal
};

// Eight bytes, little-endian whatever the guest is: the stream, three of length, and the type.
class FrameHeader {
 public:
  FrameHeader() = default;
  FrameHeader(uint32_t stream, uint8_t type, size_t length)
      : bits_(htole64(stream | uint64_t{length} << 32 | uint64_t{type} << 56)) {}
  [[nodiscard]] uint32_t stream() const { return static_cast<uint32_t>(le64toh(bits_)); }
  [[nodiscard]] size_t length() const { return le64toh(bits_) >> 32 & 0xffffff; }
  [[nodiscard]] uint8_t type() const { return le64toh(bits_) >> 56; }

 private:
  uint64_t bits_ = 0;
};

inline void AppendFrame(std::string& out, uint32_t stream, uint8_t type, std::string_view payload) {
  out += BytesOf(FrameHeader(stream, type, payload.size()));
  out += payload;
}

}  // namespace blastcell::protocol
