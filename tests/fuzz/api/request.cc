// A request from the network: its head, query and multipart body.
#include <sys/socket.h>

#include "base/relative_name.h"
#include "server/api/multipart.h"
#include "server/http/message.h"
#include "server/http/url.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const std::string body =
      "--b\r\nContent-Disposition: form-data; name=\"name\"\r\n\r\nx\r\n--b--\r\n";
  const std::string head =
      "POST /v1?name=a%2Fb+c HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=b\r\n";
  return WriteSeeds(
      {Cat(head, "Content-Length: ", body.size(), "\r\n\r\n", body),
       Cat(head, "Transfer-Encoding: chunked\r\n\r\n", http::FormatChunk(body), "0\r\n\r\n")});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  auto [ours, theirs] = SocketPair(SOCK_STREAM).value();
  (void)WriteAll(theirs.get(), Input(data, size), After(1s));
  theirs.Reset();
  http::Connection connection(std::move(ours));
  http::Reader reader(connection, http::Reader::Side::kRequest);
  const auto head = reader.ReadHead(kNever);
  if (!head) return 0;
  for (const auto& pair : http::ParseQuery(head->target)) (void)CheckRelativeName(pair.second);
  const Source body = [&](std::span<char> into) { return reader.ReadBody(into, kNever); };
  if (const auto form = api::Form::Read(head->Header("content-type"), body, ".")) {
    (void)form->Part("name");
  }
  return 0;
}
