#pragma once
#include <atomic>
#include <span>
#include <string_view>

#include "base/fd.h"

namespace blastcell::network::helper {

// Bytes to and from one peer. One thread may read while another writes.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual size_t Read(std::span<char> into) = 0;  // 0 at the end, however that came.
  virtual bool Readable(Millis within) = 0;
  // The same, for a reader that has acted on all that it holds.
  virtual bool Listen(Millis within) { return Readable(within); }
  virtual bool Write(std::string_view bytes) = 0;
  virtual void EndWriting() = 0;
};

class SocketTransport final : public Transport {
 public:
  explicit SocketTransport(Fd socket);
  size_t Read(std::span<char> into) override;
  bool Readable(Millis within) override;
  bool Listen(Millis within) override { return Wait(within.count()); }
  bool Write(std::string_view bytes) override { return WriteAll(fd(), bytes).has_value(); }
  void EndWriting() override;

  [[nodiscard]] int fd() const { return socket_.get(); }
  // Waits until this or the other has something to read, and says whether this has.
  bool SpeaksBefore(const SocketTransport& other);
  void ResetOnClose();  // In place of an orderly end.
  void DoneReading() { done_reading_ = true; }
  // Whether its reader has dealt with all that has arrived. For any thread.
  [[nodiscard]] bool Settled() const;

 private:
  bool Wait(int timeout_ms, int other = -1);

  const Fd socket_;
  std::atomic<bool> waiting_ = false;
  std::atomic<bool> done_reading_ = false;
};

}  // namespace blastcell::network::helper
