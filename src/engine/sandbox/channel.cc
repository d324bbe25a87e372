#include "engine/sandbox/channel.h"

#include <sys/socket.h>

#include "base/text.h"
#include "base/wire.h"
#include "engine/sandbox/guest.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kMaxStreams = 1024;
constexpr size_t kMaxQueuedEvents = 1 << 16;
constexpr size_t kMaxMessage = 2048;

Expected<Ending> ReadEnding(uint8_t type, std::string_view payload) {
  if (type == protocol::kRefused) {
    const auto refusal = TRY(wire::Decode<protocol::Refusal>(payload));
    const Fault fault = refusal.code == ENOENT    ? Fault::kNotFound
                        : refusal.code == ENOTSUP ? Fault::kLab
                                                  : Fault::kBadInput;
    return Fail(fault, Printable(refusal.message.substr(0, kMaxMessage)));
  }
  Ending ending = TRY(wire::Decode<Ending>(payload));
  if (static_cast<unsigned>(ending.kind) > static_cast<unsigned>(Ending::Kind::kNotStarted) ||
      ending.code < 0 || ending.code > 255) {
    return Fail(Fault::kGuestLost, "the agent reported an impossible ending");
  }
  ending.reason = Printable(ending.reason.substr(0, kMaxMessage));
  return ending;
}

}  // namespace

Channel::~Channel() { StopReader(); }

template <typename Predicate>
Status Channel::WaitUntil(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                          Deadline deadline, Predicate ready) {
  changed.wait_until(lock, deadline, [&] { return closed_ || ready(); });
  if (ready()) return {};
  return closed_ ? Fail(Fault::kGuestLost, *closed_)
                 : Fail(Fault::kTimeout, "the guest's agent did not answer in time");
}

void Channel::StopReader() {
  if (!reader_.joinable()) return;
  shutdown(socket_.get(), SHUT_RDWR);
  reader_.join();
}

Status Channel::Greet(Fd socket, const protocol::Hello& hello, Deadline deadline) {
  {
    const std::lock_guard writing(write_mutex_);
    if (socket) StopReader();
    {
      const std::lock_guard lock(mutex_);
      welcome_owed_ = true;
      may_break_ = false;
    }
    if (socket) {
      socket_ = std::move(socket);
      reader_ = std::thread(&Channel::ReadFrames, this, socket_.get());
    }
    TRY(Transmit(0, protocol::kHello, wire::Encode(hello), deadline));
    std::unique_lock lock(mutex_);
    gate_open_ = true;
    const std::string postponed = std::exchange(postponed_, {});
    changed_.notify_all();
    lock.unlock();
    if (!WriteAll(socket_.get(), postponed, deadline)) Close("the guest's agent stopped reading");
  }
  std::unique_lock lock(mutex_);
  return WaitUntil(changed_, lock, deadline, [&] { return !welcome_owed_; });
}

Status Channel::Quiesce(Deadline deadline) {
  {
    const std::lock_guard writing(write_mutex_);
    {
      const std::lock_guard lock(mutex_);
      gate_open_ = false;
      ++quiets_owed_;
    }
    TRY(Transmit(0, protocol::kQuiesce, "", deadline));
  }
  std::unique_lock lock(mutex_);
  TRY(WaitUntil(changed_, lock, deadline, [&] { return quiets_owed_ == 0; }));
  may_break_ = true;
  return {};
}

void Channel::Close(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (!closed_) closed_ = reason;
  changed_.notify_all();
  for (auto& [id, conversation] : conversations_) conversation.changed.notify_all();
}

void Channel::NoteHangUp() {
  if (!closed_because()) hung_up_ = true;
  Close(kGuestStopped);
}

std::optional<std::string> Channel::closed_because() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

Deadline Channel::last_busy() const {
  const std::lock_guard lock(mutex_);
  return conversations_.empty() ? last_busy_ : Now();
}

void Channel::ReadFrames(int socket) {
  for (protocol::FrameHeader header; ReadExactly(socket, WritableBytes(header));) {
    if (header.length() > protocol::kMaxChunk) return Close("the agent sent an oversized frame");
    std::string payload(header.length(), '\0');
    if (!ReadExactly(socket, payload)) break;
    if (const Status accepted = Accept(header, std::move(payload)); !accepted) {
      return Close(accepted.error().message);
    }
  }
  std::unique_lock lock(mutex_);
  if (may_break_) return;
  lock.unlock();
  NoteHangUp();
}

Status Channel::AcceptControl(uint8_t type, std::string_view payload) {
  changed_.notify_all();
  if (type == protocol::kQuiet && quiets_owed_ > 0) {
    --quiets_owed_;
    return {};
  }
  if (type != protocol::kWelcome) return Fail(Fault::kGuestLost, "the agent spoke out of turn");
  const auto welcome = TRY(wire::Decode<protocol::Welcome>(payload));
  if (welcome.version != protocol::kVersion) {
    return Fail(Fault::kGuestLost, "the guest's agent speaks protocol ", welcome.version);
  }
  if (!welcome.error.empty()) {
    return Fail(Fault::kGuestLost,
                "the agent failed: ", Printable(welcome.error.substr(0, kMaxMessage)));
  }
  welcome_owed_ = false;
  return {};
}

Status Channel::Accept(const protocol::FrameHeader& header, std::string payload) {
  const std::lock_guard lock(mutex_);
  if (closed_) return Fail(Fault::kGuestLost, *closed_);
  if (header.stream() == 0) return AcceptControl(header.type(), payload);
  const auto found = conversations_.find(header.stream());
  if (found == conversations_.end() ? header.stream() <= last_stream_ : found->second.abandoned) {
    return {};  // We aborted it.
  }
  if (found == conversations_.end() || found->second.end) {
    return Fail(Fault::kGuestLost, "the agent spoke out of turn");
  }
  Conversation& conversation = found->second;
  conversation.changed.notify_all();
  switch (header.type()) {
    case protocol::kData:
    case protocol::kErrorData: {
      conversation.unacknowledged += payload.size();
      if (payload.empty() || conversation.unacknowledged > protocol::kWindow) {
        return Fail(Fault::kGuestLost, "the agent sent more than it was allowed to");
      }
      using Kind = Stream::Event::Kind;
      const Kind kind = header.type() == protocol::kData ? Kind::kOut : Kind::kErr;
      auto& events = conversation.events;
      // A slow reader gets fewer, larger events. Past the cap, the two outputs may swap order.
      const size_t reach =
          std::min<size_t>(events.size(), events.size() < kMaxQueuedEvents ? 1 : 2);
      for (auto last = events.rbegin(); last != events.rbegin() + reach; ++last) {
        if (last->kind != kind) continue;
        if (last->bytes.size() + payload.size() > protocol::kMaxChunk) break;
        last->bytes += payload;
        return {};
      }
      events.push_back({kind, std::move(payload)});
      return {};
    }
    case protocol::kCredit:
      conversation.credit += std::min<uint64_t>(TRY(wire::Decode<protocol::Number>(payload)).value,
                                                protocol::kWindow - conversation.credit);
      return {};
    case protocol::kEnd:
    case protocol::kRefused:
      conversation.end = ReadEnding(header.type(), payload);
      return {};
    default:
      return Fail(Fault::kGuestLost, "the agent sent a frame of an unknown type");
  }
}

Status Channel::Transmit(uint32_t stream, uint8_t type, std::string_view payload,
                         Deadline deadline) {
  std::string frame;
  protocol::AppendFrame(frame, stream, type, payload);
  const Status written = WriteAll(socket_.get(), frame, deadline);
  // Half a frame cannot be taken back.
  if (!written) {
    written.error().fault == Fault::kTimeout ? Close("the guest's agent stopped reading")
                                             : NoteHangUp();
  }
  if (const auto reason = closed_because()) return Fail(Fault::kGuestLost, *reason);
  return {};
}

Status Channel::Send(uint32_t stream, uint8_t type, std::string_view payload, Deadline deadline) {
  for (;;) {
    std::unique_lock writing(write_mutex_);
    std::unique_lock lock(mutex_);
    if (gate_open_) {
      lock.unlock();
      return Transmit(stream, type, payload, After(kAgentPatience));
    }
    writing.unlock();
    TRY(WaitUntil(changed_, lock, deadline, [&] { return gate_open_; }));
  }
}

Status Channel::Post(uint32_t stream, uint8_t type, uint64_t number) {
  const std::string payload = wire::Encode(protocol::Number{number});
  const std::lock_guard writing(write_mutex_);
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return Fail(Fault::kGuestLost, *closed_);
    if (!gate_open_) {
      if (postponed_.size() > protocol::kWindow)
        return Fail(Fault::kConflict, "the guest is paused");
      protocol::AppendFrame(postponed_, stream, type, payload);
      return {};
    }
  }
  return Transmit(stream, type, payload, After(kAgentPatience));
}

Expected<Stream> Channel::Open(uint8_t request, std::string_view message) {
  if (message.size() > protocol::kMaxRequest) {
    return Fail(Fault::kBadInput, "a request to the guest may have at most ", protocol::kMaxRequest,
                " bytes");
  }
  std::unique_lock lock(mutex_);
  if (conversations_.size() >= kMaxStreams) {
    return Fail(Fault::kBusy, "a sandbox may have at most ", kMaxStreams, " calls under way");
  }
  const uint32_t id = ++last_stream_;
  conversations_[id];
  lock.unlock();
  Stream stream(shared_from_this(), id);
  TRY(Send(id, request, message, After(kAgentPatience)));
  return stream;
}

Stream::~Stream() {
  if (!channel_) return;
  std::unique_lock lock(channel_->mutex_);
  const bool ended = channel_->conversations_[id_].end.has_value();
  channel_->conversations_.erase(id_);
  channel_->last_busy_ = Now();
  lock.unlock();
  if (!ended) (void)channel_->Post(id_, protocol::kAbort);
}

Expected<Stream::Event> Stream::Read(Deadline deadline) {
  std::unique_lock lock(channel_->mutex_);
  Channel::Conversation& ours = channel_->conversations_[id_];
  TRY(channel_->WaitUntil(ours.changed, lock, deadline,
                          [&] { return !ours.events.empty() || ours.end; }));
  if (ours.events.empty()) {
    return ours.end->map([](const Ending& ending) { return Event{.ending = ending}; });
  }
  Event event = std::move(ours.events.front());
  ours.events.pop_front();
  ours.consumed += event.bytes.size();
  if (ours.consumed >= protocol::kWindow / 4 && !ours.end) {
    const size_t credit = std::exchange(ours.consumed, 0);
    ours.unacknowledged -= credit;
    lock.unlock();
    (void)channel_->Post(id_, protocol::kCredit, credit);  // The next Read reports a failure.
  }
  return event;
}

Status Stream::Write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    std::unique_lock lock(channel_->mutex_);
    Channel::Conversation& ours = channel_->conversations_[id_];
    TRY(channel_->WaitUntil(ours.changed, lock, deadline,
                            [&] { return ours.credit > 0 || ours.end; }));
    if (ours.end) {
      TRY(*ours.end);
      return Fail(Fault::kConflict, "the other end has finished");
    }
    const std::string_view chunk = bytes.substr(0, std::min(ours.credit, protocol::kMaxChunk));
    ours.credit -= chunk.size();
    lock.unlock();
    if (Status sent = channel_->Send(id_, protocol::kData, chunk, deadline); !sent) {
      lock.lock();
      ours.credit = std::min(ours.credit + chunk.size(), protocol::kWindow);
      return sent;
    }
    bytes.remove_prefix(chunk.size());
  }
  return {};
}

Status Stream::CloseWrite() { return channel_->Post(id_, protocol::kCloseWrite); }

Status Stream::Resize(uint16_t rows, uint16_t columns) {
  return channel_->Post(id_, protocol::kResize, uint64_t{rows} << 16 | columns);
}

void Stream::Abandon(const Error& why) {
  {
    const std::lock_guard lock(channel_->mutex_);
    Channel::Conversation& ours = channel_->conversations_[id_];
    if (ours.end) return;
    ours.abandoned = true;
    ours.end = Failure(why);
    ours.changed.notify_all();
  }
  (void)channel_->Post(id_, protocol::kAbort);
}

Status Stream::Signal(int signal) { return channel_->Post(id_, protocol::kSignal, signal); }

}  // namespace blastcell::sandbox
