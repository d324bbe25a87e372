#include "base/text.h"
#include "guest/agent/boot.h"
#include "guest/agent/disguise.h"
#include "guest/agent/task.h"

namespace blastcell::guest {
namespace {

// Beside the tracer's, the options may be "volume=UUID", "present" and "mac=ADDRESS". They save a
// detonation commands of its own.
Status Begin(Tracer& tracer, std::string_view options) {
  for (const std::string& word : Split(options, ' ')) {
    if (word.starts_with("mac=")) TRY(SetMac(word.substr(4)));
    if (word.starts_with("volume=")) SetVolumeSerial(word.substr(7));
    if (word == "present") RefreshLogins();
  }
  return tracer.Start(options);
}

class TraceTask final : public Task {
 public:
  TraceTask(Address address, Expected<std::unique_ptr<Tracer>>& tracer, std::string_view options)
      : Task(address) {
    const Status started = !tracer  ? Failure(tracer.error())
                           : in_use ? Fail(Fault::kConflict, "it is being traced already")
                                    : Begin(**tracer, options);
    if (!started) {
      Refuse(ENOTSUP, "the guest cannot be traced: " + started.error().message);
      return;
    }
    tracer_ = tracer->get();
    in_use = true;
    Send(protocol::kErrorData, "+");
  }

  void Advance() override {
    if (!input_.empty() && tracer_ != nullptr) tracer_->EndHold();
    Consume(input_.size());
    if (input_closed_) Stop();
    if (SendSome(pending_) && tracer_ != nullptr && room() > 0) tracer_->Drain(pending_, room());
    if (SendSome(pending_) && tracer_ == nullptr) Finish();
  }

  void Declare(Interests& interests) override {
    if (tracer_ != nullptr && room() > 0) interests.fds.push_back({tracer_->fd(), POLLIN, 0});
  }

  void Detach() override {
    Stop();
    Task::Detach();
  }

  [[nodiscard]] uint8_t parks_as() const override { return protocol::kTrace; }

  void Park() override {
    if (tracer_ != nullptr) tracer_->Disarm();
    Task::Park();
  }

  void Adopt(uint32_t stream) override {
    if (tracer_ != nullptr) tracer_->Release();
    Task::Adopt(stream);
  }

 private:
  void Stop() {
    if (tracer_ == nullptr) return;
    std::exchange(tracer_, nullptr)->Stop(pending_);
    in_use = false;
  }

  static inline bool in_use = false;
  Tracer* tracer_ = nullptr;
  std::string pending_;
};

}  // namespace

TaskPtr NewTraceTask(Address address, Expected<std::unique_ptr<Tracer>>& tracer,
                     std::string_view options) {
  return std::make_unique<TraceTask>(address, tracer, options);
}

}  // namespace blastcell::guest
