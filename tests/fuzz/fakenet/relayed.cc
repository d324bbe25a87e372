// What only a relay reads: HTTP responses, and the client's side of PostgreSQL.
#include "engine/network/helper/services/http_message.h"
#include "engine/network/helper/services/services.h"
#include "tests/fuzz/seeds.h"
#include "tests/unit/fakenet/harness.h"

using namespace blastcell;
using namespace blastcell::network::helper;
using namespace std::string_literals;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds(
      {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
       "\0\0\0\x10\0\x03\0\0user\0u\0\0Q\0\0\0\x06q\0B\0\0\0\x0f\0\0\0\0\0\x01\0\0\0\x01v"s});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Harness lab;
  MemoryTransport from(Input(data, size), 7);
  MemoryTransport to("", 1);
  Conversation conversation(lab.facilities, lab.guest, {lab.target, 80}, from);
  Stream& stream = conversation.stream;
  const Consumer ignore = [](std::string_view) {};
  stream.ForwardTo(to);
  WatchPostgres(conversation);
  while (const auto response = ReadResponse(stream)) ReadBody(stream, response->head, true, ignore);
  stream.ReadToEnd(ignore);
  if (to.output != Input(data, size)) std::abort();  // Watching must not change a byte.
  return 0;
}
