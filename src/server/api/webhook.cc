#include "server/api/webhook.h"

#include "base/hash.h"
#include "base/text.h"
#include "engine/templates/document.h"
#include "server/http/message.h"
#include "server/http/url.h"

namespace blastcell::api {
namespace {

constexpr size_t kMinKeyBytes = 24;

Expected<std::string> KeyOf(const templates::Line& secret) {
  constexpr std::string_view kPrefix = "whsec_";
  std::string_view text = Trim(secret.text);
  if (text.starts_with(kPrefix)) text.remove_prefix(kPrefix.size());
  std::string key = FromBase64(text).value_or("");
  if (key.size() >= kMinKeyBytes) return key;
  return templates::Mistake(secret.where, "must be ", kMinKeyBytes,
                            " bytes or more in Base64, as from `openssl rand -base64 32`");
}

}  // namespace

Expected<Webhook> Webhook::Read(const Path& file) {
  const auto document = TRY(templates::ReadDocument(file, file, templates::Quoting::kNothing));
  templates::Fields fields(document);
  const templates::Line url = fields.Text("url");
  const templates::Line secret = fields.Text("secret");
  const templates::Line authority = fields.Text("ca");
  TRY(fields.Finish());
  if (!url || !secret) return templates::Mistake(file, "needs `url` and `secret`");

  const std::string_view whole = Trim(url.text);
  const size_t end = std::min(whole.find_first_of("/?", whole.find("//") + 2), whole.size());
  const std::string_view target = whole.substr(end);
  const std::optional<http::BaseUrl> base = http::ParseBaseUrl(whole.substr(0, end));
  const auto is_odd = [](unsigned char c) { return c <= ' ' || c > '~' || c == '#'; };
  if (!base || (base->scheme != "http" && base->scheme != "https") ||
      std::ranges::any_of(target, is_odd)) {
    return templates::Mistake(url.where, "must be an http or https URL, with no login in it");
  }
  const bool secure = base->scheme == "https";
  if (authority && !secure) return templates::Mistake(authority.where, "needs an https URL");
  Webhook webhook;
  webhook.address_ = {base->host, base->port.value_or(secure ? 443 : 80)};
  webhook.target_ = Cat(target.starts_with('/') ? "" : "/", target);
  webhook.key_ = TRY(KeyOf(secret));
  if (!secure) return webhook;
  const auto tls = http::ClientTls(authority ? file.parent_path() / authority.text : Path());
  if (!tls) return templates::Mistake(authority.where, tls.error().message);
  webhook.tls_ = *tls;
  return webhook;
}

Expected<int> Webhook::Post(const std::string& id, const std::string& body) const {
  const Deadline deadline = After(kPatience);
  http::Connection connection(TRY(http::DialTcp(address_, deadline)));
  if (tls_) TRY(connection.ConnectTls(tls_, address_.host, deadline));
  const std::string time = Cat(WallMillis() / 1000);
  const http::Fields headers = {
      {"Host", http::FormatAddress(address_)},
      {"User-Agent", "blastcell"},
      {"Connection", "close"},
      {"Content-Type", "application/json"},
      {"Content-Length", Cat(body.size())},
      {"webhook-id", id},
      {"webhook-timestamp", time},
      {"webhook-signature", "v1," + Base64(HmacSha256(key_, Cat(id, '.', time, '.', body)))}};
  TRY(connection.Write(http::FormatHead(Cat("POST ", target_, " HTTP/1.1"), headers) + body,
                       deadline));
  return TRY(http::Reader(connection, http::Reader::Side::kReply).ReadHead(deadline)).status;
}

Status Webhook::Send(const std::string& id, const std::string& body) const {
  const Expected<int> status = Post(id, body);
  if (!status) return Fail(Fault::kUnreachable, status.error().message);
  if (*status / 100 == 2) return {};
  return Fail(Fault::kLab, "it answered ", *status);
}

}  // namespace blastcell::api
