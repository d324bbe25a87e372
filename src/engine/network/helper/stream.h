#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/network/helper/transport.h"

namespace blastcell::network::helper {

inline constexpr size_t kMaxLineBytes = 64 << 10;
using Consumer = std::function<void(std::string_view)>;

// Buffered reading from a transport, onto which others, such as TLS, can be layered.
class Stream {
 public:
  explicit Stream(Transport& transport) : transport_(&transport) {}
  [[nodiscard]] Transport& transport() const { return *transport_; }
  void Layer(std::unique_ptr<Transport> transport);
  // From now on, all that is read also goes there, once the reader comes back for more.
  void ForwardTo(Transport& onward);

  [[nodiscard]] std::string_view buffered() const {
    return std::string_view(buffer_).substr(start_);
  }
  bool Fill();  // Waits for more. False at the end.
  bool Readable(Millis within) { return transport_->Readable(within); }
  std::string_view Peek(size_t least = 1);  // Shorter only at the end.
  std::string Take(size_t most);            // Of what is buffered.

  // With its line feed, which only the last line and the parts of an overlong one lack.
  std::optional<std::string> RawLine();
  std::optional<std::string> Line();                    // Without CR and LF.
  bool Read(uint64_t count, const Consumer& consumer);  // False if it ended early.
  void ReadToEnd(const Consumer& consumer) { Read(UINT64_MAX, consumer); }
  // Reads `count` bytes and returns the first kMaxLineBytes of them.
  std::optional<std::string> ReadMessage(uint64_t count);

  bool Write(std::string_view bytes) { return transport_->Write(bytes); }
  template <typename... Parts>
  void Say(const Parts&... parts) {
    Write(Cat(parts..., "\r\n"));
  }

 private:
  Transport* transport_;
  std::vector<std::unique_ptr<Transport>> layers_;
  std::string buffer_;
  size_t start_ = 0;
  Transport* onward_ = nullptr;
  std::string unforwarded_;
  bool ended_ = false;
};

// A line of a text protocol.
struct Command {
  explicit Command(std::string_view line);
  std::string verb;  // In upper case.
  std::string argument;
};

}  // namespace blastcell::network::helper
