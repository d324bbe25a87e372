#pragma once
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "base/files.h"

namespace blastcell::network {

inline constexpr uint64_t kMaxCaptureBytes = 128 << 20;

// Copies frames, unparsed, from a packet socket to an unnamed pcap file. Thread-safe.
class Capture {
 public:
  Capture(Fd socket, Path scratch);
  void SetClockOffset(int64_t millis) { clock_offset_ms_ = millis; }
  [[nodiscard]] int fd() const { return socket_.get(); }
  bool Drain();           // Takes what is waiting. False once nothing more will be kept.
  bool GuestWasSilent();  // The host's side solicits routers by itself.
  std::vector<std::string> Cuts();
  Status Save(const Path& file);

 private:
  Status Append(std::string_view records);

  const Fd socket_;
  const Path scratch_;
  std::atomic<int64_t> clock_offset_ms_ = 0;
  std::mutex mutex_;
  Fd file_;  // The records, without the file's header. Made for the first of them.
  uint64_t size_ = 0;
  uint64_t dropped_ = 0;
  bool heard_guest_ = false;
  std::string stopped_;  // Why.
};

}  // namespace blastcell::network
