#include "server/client/dialer.h"

#include <csignal>

#include "base/install.h"
#include "base/text.h"
#include "server/http/url.h"

namespace blastcell::client {
namespace {

using Location = Dialer::Location;

constexpr std::string_view kLost = "no answer from the server";
constexpr auto kDefaultPatience = 45s;

Expected<Millis> Patience() {
  const std::string text = Environment("BLASTCELL_API_TIMEOUT");
  if (text.empty()) return kDefaultPatience;
  const int64_t seconds = ParseInteger(Trim(text)).value_or(0);
  if (seconds >= 1 && seconds <= 86400) return std::chrono::seconds(seconds);
  return Fail(Fault::kBadInput, "BLASTCELL_API_TIMEOUT must be a whole number from 1 to 86400");
}

Expected<Location> ParseUrl(const std::string& given) {
  std::optional<http::BaseUrl> url = http::ParseBaseUrl(Trim(given));
  if (!url || (url->scheme != "http" && url->scheme != "https")) {
    return Fail(Fault::kBadInput, "'", Printable(given),
                "' is not a server's address such as https://lab.example:8443");
  }
  if (Lower(url->path).ends_with("/v1")) url->path.resize(url->path.size() - 3);
  const bool secure = url->scheme == "https";
  return Location{{url->host, url->port.value_or(secure ? 443 : 80)}, secure, url->path};
}

}  // namespace

Expected<std::shared_ptr<Dialer>> Dialer::Open(const Endpoint& endpoint) {
  const Millis patience = TRY(Patience());
  Location location;
  if (endpoint.socket.empty()) location = TRY(ParseUrl(endpoint.url));
  http::TlsContext tls;
  if (location.secure) {
    tls = TRY(http::ClientTls(endpoint.authority));
    std::signal(SIGPIPE, SIG_IGN);  // OpenSSL writes without MSG_NOSIGNAL.
  }
  return std::make_shared<Dialer>(endpoint, std::move(location), std::move(tls), patience);
}

Dialer::Dialer(Endpoint endpoint, Location location, http::TlsContext tls, Millis patience)
    : endpoint_(std::move(endpoint)),
      location_(std::move(location)),
      tls_(std::move(tls)),
      patience_(patience) {}

Expected<std::shared_ptr<http::Connection>> Dialer::Dial(Deadline deadline) {
  auto socket = endpoint_.socket.empty() ? http::DialTcp(location_.address, deadline)
                                         : http::DialUnix(endpoint_.socket);
  if (!socket && socket.error().fault == Fault::kTimeout) return FoundFrozen();
  const std::string where = endpoint_.url.empty() ? "" : " at " + endpoint_.url;
  if (!socket) return Fail(Fault::kUnreachable, kLost, where, ": ", socket.error().message);
  auto connection = std::make_shared<http::Connection>(std::move(*socket));
  if (!tls_) return connection;
  const Status secured = connection->ConnectTls(tls_, location_.address.host, deadline);
  if (secured) return connection;
  if (secured.error().fault == Fault::kTimeout) return FoundFrozen();
  return Within(endpoint_.url, secured.error());
}

std::string Dialer::Head(const std::string& method, const std::string& target,
                         http::Fields headers) const {
  headers["Host"] = http::FormatAddress(location_.address);
  if (!endpoint_.key.empty()) headers["Authorization"] = "Bearer " + endpoint_.key;
  return http::FormatHead(Cat(method, " ", location_.prefix, target, " HTTP/1.1"), headers);
}

void Dialer::Watch(http::Connection& connection) {
  const Millis quiet = patience_ / 3;
  // A WebSocket may outlive its client.
  connection.OnSilence(quiet, [self = shared_from_this(), rest = patience_ - quiet] {
    return self->Probe(After(rest));
  });
}

// Any answer will do, even a refusal, except a proxy's word that it got none.
Status Dialer::Probe(Deadline deadline) {
  TRY(CheckNotFrozen());
  const auto connection = Dial(deadline);
  if (!connection) return CheckNotFrozen();
  (void)(*connection)->Write(Head("GET", "/healthz", {}), deadline);
  const auto head = http::Reader(**connection, http::Reader::Side::kReply).ReadHead(deadline);
  if (head ? head->status == 504 : head.error().fault == Fault::kTimeout) return FoundFrozen();
  return {};
}

Status Dialer::CheckNotFrozen() const {
  if (Now() < frozen_until_.load()) return Verdict();
  return {};
}

Failure Dialer::FoundFrozen() {
  frozen_until_ = After(patience_);
  return Verdict();
}

Failure Dialer::Verdict() const {
  return Fail(Fault::kTimeout, "the server at ",
              endpoint_.url.empty() ? endpoint_.socket.native() : endpoint_.url,
              " has not answered for ", patience_ / 1s, " s; it may be frozen or cut off");
}

// Calls have no deadline of their own, so a timeout is that verdict.
Failure Lost(const Error& cause) {
  if (cause.fault == Fault::kTimeout) return Failure(cause);
  return Fail(Fault::kUnreachable, kLost, ": ", cause.message);
}

bool ServerLost(const Error& error) { return error.fault == Fault::kUnreachable; }

}  // namespace blastcell::client
