#pragma once
#include <optional>
#include <string>

#include "base/wire.h"
#include "engine/jail/jail.h"
#include "jobs/detonate/helpers/messages.h"

namespace blastcell::detonate {

// Owns one jailed helper. Its replies are as hostile as what it reads. A kBadInput error is the
// helper's own refusal of a request, after which it takes the next.
class Helper {
 public:
  // Runs `libexec/blastcell-PROGRAM TASK`.
  static Expected<Helper> Start(std::string_view program, std::string task);

  Status Ask(std::string_view request, std::span<const int> fds);
  // The next message of the reply, or nothing at its end. Unread data is skipped.
  template <typename T>
  Expected<std::optional<T>> Next() {
    const std::optional<std::string> bytes = TRY(Receive(PacketTag::kMessage));
    if (!bytes) return std::nullopt;
    T message = TRY(wire::Decode<T>(*bytes));
    if constexpr (requires { message.IsValid(); }) {
      if (!message.IsValid()) return Fail(Fault::kLab, "a jailed helper's message is malformed");
    }
    return message;
  }
  // Passes on data until `size` bytes have come or the reply ends. Returns the count.
  Expected<uint64_t> ReadData(uint64_t size, const Sink& sink);
  Status Finish();  // Skips to the end of the reply.

 private:
  Helper(jail::Jail jail, Fd socket) : jail_(std::move(jail)), socket_(std::move(socket)) {}
  Expected<std::optional<std::string>> Receive(PacketTag wanted);

  jail::Jail jail_;
  Fd socket_;
  Deadline deadline_ = kNever;
  bool ended_ = true;
};

}  // namespace blastcell::detonate
