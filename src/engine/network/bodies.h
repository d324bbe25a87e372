#pragma once
#include <string>
#include <vector>

#include "base/files.h"

namespace blastcell::network {

inline constexpr uint64_t kMaxBodyBytes = 64 << 20;
inline constexpr uint64_t kMaxAllBodyBytes = 256 << 20;

// The bodies of one link, which arrive in interleaved pieces, in one unnamed file. Not thread-safe.
class Bodies {
 public:
  explicit Bodies(Path scratch) : scratch_(std::move(scratch)) {}
  size_t Add();  // Starts an empty body, and returns its number.
  // An error names the limit. The body then stays a true beginning of what was sent.
  Status Append(size_t body, std::string_view bytes);
  [[nodiscard]] uint64_t Size(size_t body) const { return bodies_[body].size; }
  [[nodiscard]] Status Read(size_t body, const Sink& sink, uint64_t limit = kMaxBodyBytes) const;
  Expected<std::string> Sha256(size_t body);

 private:
  struct Piece {
    uint32_t offset, size;
  };
  struct Body {
    std::vector<Piece> pieces;
    uint64_t size = 0;
    bool cut = false;
    std::string sha256;  // Empty until it is asked for.
  };
  Status Store(Body& body, std::string_view bytes);

  Path scratch_;
  Fd file_;
  uint32_t size_ = 0;
  size_t pieces_ = 0;
  std::vector<Body> bodies_;
};

}  // namespace blastcell::network
