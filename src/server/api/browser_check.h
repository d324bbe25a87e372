#pragma once
#include <string>
#include <vector>

#include "base/expected.h"

namespace blastcell::api {

// Keeps other sites' pages from using the owner's browser to reach a forwarded port. If what a
// client sends begins as a browser's request does, its head is held back until Host and Origin have
// been checked. Any other protocol passes at once, unchanged.
class BrowserCheck {
 public:
  static constexpr size_t kMaxHeadBytes = 1 << 20;

  // `host_names` are allowed besides addresses and localhost. With "*", everything passes.
  explicit BrowserCheck(std::vector<std::string> host_names);
  // Returns what may go on to the guest now, or why the connection is refused. An empty piece is
  // the end of the stream.
  Expected<std::string> Feed(std::string_view bytes);

 private:
  enum class State { kMethod, kTarget, kHeaders, kOpen };
  void Advance(char byte);
  [[nodiscard]] Status Judge() const;

  std::vector<std::string> host_names_;
  State state_ = State::kMethod;
  std::string line_end_;  // The last bytes of the request line.
  std::string headers_;
  std::string held_;
};

}  // namespace blastcell::api
