#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/http/connection.h"

namespace blastcell::http {

inline constexpr size_t kMaxHeadBytes = 32 << 10;

using Fields = std::map<std::string, std::string>;

struct Head {
  std::string method;  // Of a request.
  std::string target;
  int status = 0;         // Of a reply.
  Fields headers;         // Names in lower case; repeated ones are joined by commas.
  bool http_1_0 = false;  // Such a peer knows no chunks.
  bool keep_alive = false;
  std::optional<uint64_t> length;

  [[nodiscard]] std::string Header(const std::string& name) const;  // Empty if absent.
};

// Reads one HTTP/1.1 message, and leaves the bytes after it on the connection. A malformed message
// is kBadInput.
class Reader {
 public:
  enum class Side { kRequest, kReply };
  Reader(Connection& connection, Side side);
  ~Reader();

  // kNotFound if the peer hangs up before the first byte.
  Expected<Head> ReadHead(Deadline deadline);
  Expected<size_t> ReadBody(std::span<char> into, Deadline deadline);  // 0: the end.
  [[nodiscard]] bool done() const;

  class Parser;

 private:
  Status Advance(Deadline deadline);

  Connection& connection_;
  std::unique_ptr<Parser> parser_;
  std::string input_;
};

// The first line and the headers, whose values lose their control characters.
std::string FormatHead(std::string_view first_line, const Fields& headers);
std::string StatusLine(int status);
// One piece of a chunked body; an empty one ends the body.
std::string FormatChunk(std::string_view bytes);

}  // namespace blastcell::http
