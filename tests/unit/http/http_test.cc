#include <rapidcheck.h>
#include <sys/socket.h>

#include <thread>

#include "base/relative_name.h"
#include "server/http/message.h"
#include "server/http/sockets.h"
#include "server/http/url.h"
#include "server/http/websocket.h"
#include "tests/unit/support.h"

namespace blastcell::http {
namespace {

// A connection that receives `bytes`, at most `piece` at a time, and then the end.
class Feed {
 public:
  Feed(std::string bytes, size_t piece) {
    auto [ours, theirs] = Must(SocketPair(SOCK_SEQPACKET));
    connection = std::make_unique<Connection>(std::move(ours));
    sender_ = std::jthread([bytes = std::move(bytes), piece, socket = std::move(theirs)] {
      for (size_t at = 0; at < bytes.size(); at += piece) {
        if (!WriteAll(socket.get(), bytes.substr(at, piece))) return;
      }
    });
  }
  ~Feed() { connection->Shutdown(); }

  // The next request's target and body.
  [[nodiscard]] Expected<std::string> Next() const {
    Reader reader(*connection, Reader::Side::kRequest);
    std::string seen = TRY(reader.ReadHead(kNever)).target + " ";
    char chunk[7];
    while (const size_t count = TRY(reader.ReadBody(chunk, kNever))) seen.append(chunk, count);
    return seen;
  }

  std::unique_ptr<Connection> connection;

 private:
  std::jthread sender_;
};

TEST(Reader, SeparatesPipelinedRequestsHoweverTheyArrive) {
  const std::string bytes =
      "GET /a HTTP/1.1\r\nHost: x\r\n\r\n"
      "PUT /b HTTP/1.1\r\nContent-Length: 11\r\n\r\nhello\n\nyou!"
      "PUT /c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" +
      FormatChunk("one ") + FormatChunk(std::string(20, 'x')) + FormatChunk("") +
      "GET /d HTTP/1.1\r\n\r\n";
  for (size_t piece = 1; piece <= bytes.size(); ++piece) {
    const Feed feed(bytes, piece);
    EXPECT_EQ(Must(feed.Next()), "/a ");
    EXPECT_EQ(Must(feed.Next()), "/b hello\n\nyou!");
    EXPECT_EQ(Must(feed.Next()), "/c one " + std::string(20, 'x'));
    EXPECT_EQ(Must(feed.Next()), "/d ");
    EXPECT_EQ(feed.Next().error().fault, Fault::kNotFound);
  }
}

TEST(Reader, RefusesWhatIsMalformedCutOrTooLarge) {
  const std::string put = "PUT / HTTP/1.1\r\n";
  const std::string chunked = put + "Transfer-Encoding: chunked\r\n";
  const std::pair<std::string, std::string> cases[] = {
      {put + "Content-Length: 9\r\n\r\nshort", "mid-message"},
      {chunked + "\r\n5\r\nhello\r\n", "mid-message"},
      {chunked + "Content-Length: 5\r\n\r\nhello", "not valid HTTP"},
      {put + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", "not valid HTTP"},
      {chunked + "\r\n1;" + std::string(100'000, 'x'), "too long"},
      {put + "X: " + std::string(100'000, 'x'), "larger than"},
      {"GET / HTTP/1.1\n\n", "CR LF"},
      {"\x16\x03\x01", "TLS"}};
  for (const auto& [bytes, expected] : cases) {
    EXPECT_THAT(ErrorOf(Feed(bytes, 4096).Next()), HasSubstr(expected)) << bytes.substr(0, 80);
  }
}

TEST(FormatHead, AValueCannotAddAHeader) {
  EXPECT_THAT(FormatHead("HTTP/1.1 200 OK", {{"A", "x\r\nB: y"}}), Not(HasSubstr("\nB:")));
}

TEST(Url, AnyBytesSurviveAQuery) {
  EXPECT_TRUE(rc::check([](const Query& query) {
    RC_PRE(!query.empty());
    RC_ASSERT(ParseQuery(WithQuery("", query).substr(1)) == query);
  }));
  EXPECT_EQ(ParseQuery("a=b+c%2F%zz%&d"), (Query{{"a", "b c/%zz%"}, {"d", ""}}));
}

TEST(Url, KeepsZeroBytesAndLineEnds) {
  const std::string bytes("a\0/\r\n\xff", 6);
  EXPECT_EQ(Escape(bytes), "a%00%2F%0D%0A%FF");
  EXPECT_EQ(Unescape("a%00%2f%0d%0a%ff"), bytes);
  EXPECT_EQ(Unescape(bytes), bytes);
}

TEST(Url, ReadsWhereAServiceIs) {
  const BaseUrl url = ParseBaseUrl("HTTPS://Lab.Example:8443/a%20b/v1//").value();
  EXPECT_EQ(std::tie(url.scheme, url.host, url.port, url.path),
            std::tuple("https", "lab.example", 8443, "/a%20b/v1"));
  EXPECT_EQ(ParseBaseUrl("nats://[::1]").value().host, "::1");
  EXPECT_EQ(ParseBaseUrl("nats://[::1]").value().port, std::nullopt);
  for (const char* text : {"", "lab:80", "http://", "http://a:", "http://a:65536", "http://u:p@a",
                           "http://a?b", "http://a#b", "http://a/b c", "http://a\x1b"}) {
    EXPECT_FALSE(ParseBaseUrl(text)) << text;
  }
}

TEST(RelativeName, StaysBelowItsFolder) {
  for (const char* name : {"a", "a/b", "-rf", " ", "\xff\xfe", "..a", "a\\..\\b"}) {
    EXPECT_TRUE(CheckRelativeName(name)) << name;
  }
  const std::string refused[] = {"",       "/a",  "a/",        "..",
                                 "a/../b", "./a", {"a\0b", 3}, std::string(256, 'x')};
  for (const std::string& name : refused) EXPECT_FALSE(CheckRelativeName(name)) << name;
}

TEST(Address, NeedsAHostAndAPort) {
  EXPECT_EQ(FormatAddress(Must(ParseAddress(" Lab.Example:80 "))), "lab.example:80");
  EXPECT_EQ(FormatAddress(Must(ParseAddress("[::1]", 443))), "[::1]:443");
  for (const char* text : {"", "8080", ":80", "a:", "a:65536", "a:-1", "::1"}) {
    EXPECT_FALSE(ParseAddress(text)) << text;
  }
}

TEST(UnixSocket, WorksAtAPathOfAnyLength) {
  const TempFolder folder = TestFolder();
  const Path path = folder.path() / std::string(200, 'x') / "api.sock";
  Must(MakeFolders(path.parent_path()));
  const Fd listener = Must(ListenUnix(path));
  EXPECT_TRUE(DialUnix(path));
}

TEST(WebSocket, AnswersTheKeyOfTheRfc) {
  EXPECT_EQ(WebSocketAccept("dGhlIHNhbXBsZSBub25jZQ=="), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
}

TEST(WebSocket, CarriesMessagesUpToItsLimit) {
  auto [one, other] = Must(SocketPair(SOCK_STREAM));
  const auto server_end = std::make_shared<Connection>(std::move(one));
  WebSocket server(server_end, WebSocket::Side::kServer);
  WebSocket client(std::make_shared<Connection>(std::move(other)), WebSocket::Side::kClient);
  const std::string largest(WebSocket::kMaxMessageBytes, '\xff');
  const std::jthread sender([&] {
    Must(client.Send({true, "hi"}));
    Must(client.Send({false, largest}));
    (void)client.Send({false, largest + "!"});
  });
  EXPECT_TRUE(server.Read().value().text);
  EXPECT_EQ(server.Read().value().bytes, largest);
  EXPECT_FALSE(server.Read());
  server_end->Shutdown();
}

}  // namespace
}  // namespace blastcell::http
