#pragma once
#include "engine/network/helper/conversation.h"

// HTTP/1 messages, read leniently: malware and exploits send what a strict parser would refuse.
namespace blastcell::network::helper {

inline constexpr size_t kMaxHeadBytes = 64 << 10;

struct Head {
  std::string first_line;
  std::vector<std::string> lines;
  [[nodiscard]] std::string Header(std::string_view lower_case_name) const;
};

struct Request {
  Head head;
  std::string method;
  std::string host;  // Canonical, with no port. Empty if the request names none.
  std::string path;
  bool keep_alive = false;
};

struct Response {
  Head head;
  int status = 0;
};

// These take nothing from the stream unless it holds a whole head.
std::optional<Request> ReadRequest(Stream& stream);
std::optional<Response> ReadResponse(Stream& stream);
// Undoes chunking. With no stated length, a body is empty, or else runs `to_the_end`.
bool ReadBody(Stream& stream, const Head& head, bool to_the_end, const Consumer& consumer);

std::string HostOf(const Conversation& conversation, const Request& request);
Receipt NoteRequest(const Conversation& conversation, const Request& request);  // And credentials.

}  // namespace blastcell::network::helper
