#pragma once
#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "behaviour/activity.h"
#include "protocol/trace_events.h"

// Decodes the stream of protocol/trace_events.h, which may be hostile.
namespace blastcell::behaviour {

struct Record : bc_event {
  std::array<std::string_view, 4> texts;

  [[nodiscard]] std::string Walk(size_t index) const;  // As an absolute path.
  [[nodiscard]] std::string String(size_t index) const;
  [[nodiscard]] std::string_view CallName() const;
  // Without process and time. Nothing for a family that is of no interest.
  [[nodiscard]] std::optional<SocketEvent> Socket() const;
};

class TraceReader {
 public:
  // Hands over each record that `bytes` completes. False once the stream has stopped making sense.
  bool Feed(std::string_view bytes, const std::function<void(const Record&)>& handle);

 private:
  std::string partial_;
  bool broken_ = false;
};

}  // namespace blastcell::behaviour
