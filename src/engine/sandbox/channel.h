#pragma once
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/sandbox/stream.h"
#include "protocol/frames.h"

namespace blastcell::sandbox {

// Why a channel closes when the VMM's end of it does.
inline constexpr char kGuestStopped[] = "the guest has stopped";

// The host's end of the agent channel (protocol/frames.h), and the place where what an agent
// sends is bounded. An agent that breaks the protocol loses the channel for good. Thread-safe, but
// Greet and Quiesce must not overlap.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  ~Channel();

  // Starts the conversation, or resumes it after Quiesce. A `socket` replaces the present one.
  Status Greet(Fd socket, const protocol::Hello& hello, Deadline deadline);
  // Returns once no frame is in flight. Every other call then waits for the next Greet, which must
  // follow even if this fails.
  Status Quiesce(Deadline deadline);
  // Fails every present and future call with kGuestLost. The first reason stays.
  void Close(const std::string& reason);

  Expected<Stream> Open(uint8_t request, std::string_view message);

  [[nodiscard]] std::optional<std::string> closed_because() const;
  // Whether it closed because the VMM's end did.
  [[nodiscard]] bool hung_up() const { return hung_up_; }
  // When a stream was last open; now, if one is.
  [[nodiscard]] Deadline last_busy() const;

 private:
  friend class Stream;
  struct Conversation {
    std::deque<Stream::Event> events;
    std::optional<Expected<Ending>> end;
    bool abandoned = false;     // By us, so the agent may still speak in it.
    size_t unacknowledged = 0;  // Received, and not yet granted again as credit.
    size_t consumed = 0;        // The part of that which was read.
    size_t credit = protocol::kWindow;
    std::condition_variable changed;  // Its own, or each frame would wake every caller.
  };

  void ReadFrames(int socket);
  Status Accept(const protocol::FrameHeader& header, std::string payload);
  Status AcceptControl(uint8_t type, std::string_view payload);
  void StopReader();
  void NoteHangUp();
  Status Transmit(uint32_t stream, uint8_t type, std::string_view payload, Deadline deadline);
  // As Transmit, but waits while the channel is quiet.
  Status Send(uint32_t stream, uint8_t type, std::string_view payload, Deadline deadline);
  // For small frames that need not hold up their sender: queued while the channel is quiet.
  Status Post(uint32_t stream, uint8_t type, uint64_t number = 0);
  template <typename Predicate>
  Status WaitUntil(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                   Deadline deadline, Predicate ready);

  std::mutex write_mutex_;  // Taken before `mutex_`. Guards `socket_`.
  Fd socket_;
  std::thread reader_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint32_t, Conversation> conversations_;
  uint32_t last_stream_ = 0;
  std::string postponed_;
  bool gate_open_ = false;
  bool may_break_ = false;  // The agent is quiet, so the end of the socket is no loss.
  int quiets_owed_ = 0;
  bool welcome_owed_ = false;
  std::optional<std::string> closed_;
  std::atomic<bool> hung_up_ = false;
  Deadline last_busy_ = Now();
};

}  // namespace blastcell::sandbox
