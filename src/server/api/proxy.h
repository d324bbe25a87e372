#pragma once
#include "server/api/router.h"

namespace blastcell::api {

// One call, passed on over a socket to a worker's own API.
class Proxy {
 public:
  Proxy(Call& call, Fd socket);

  // Sends the request, and returns the status of the reply. An upload can be sent only once.
  Expected<int> Send(const Route& route) { return Send(route, call_.body_text()); }
  Expected<int> Send(const Route& route, const std::string& body);  // In place of the call's.
  // Then one of these.
  Status PassReply();
  Expected<std::string> ReadReply();

 private:
  Status SendUpload();
  Expected<size_t> ReadBody(std::span<char> into);

  Call& call_;
  http::Connection worker_;
  http::Reader reader_{worker_, http::Reader::Side::kReply};
  http::Head reply_;
};

}  // namespace blastcell::api
