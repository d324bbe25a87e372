#include "server/api/origin.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "server/http/sockets.h"
#include "server/http/url.h"

namespace blastcell::api {
namespace {

// Of a Host or an Origin header; empty if it has none.
std::string HostIn(std::string_view header) {
  if (const auto url = http::ParseBaseUrl(header)) return url->host;
  return http::ParseAddress(header, 80).value_or(http::Address()).host;
}

bool SaysCrossSite(const http::Head& head) {
  const std::string site = head.Header("sec-fetch-site");
  return site == "cross-site" || site == "same-site";
}

// A browser sends these for another origin's page only after a CORS preflight, which we refuse.
bool NeededPreflight(const http::Head& head) {
  return head.headers.contains("authorization") ||
         Lower(head.Header("content-type")).starts_with("application/json");
}

}  // namespace

bool ViaProxy(const http::Head& head) {
  constexpr std::array kMarks = {"forwarded",        "via",       "x-forwarded-for",
                                 "x-forwarded-host", "x-real-ip", "x-forwarded-proto"};
  // nginx speaks HTTP/1.0 by default. Set up for WebSockets, it often asks every call to upgrade.
  return head.http_1_0 ||
         (Lower(head.Header("connection")) == "upgrade" && !head.headers.contains("upgrade")) ||
         std::ranges::any_of(kMarks, [&](const char* name) { return head.headers.contains(name); });
}

bool HostIsOurs(std::string_view header, const std::vector<std::string>& names) {
  const auto address = http::ParseAddress(header, 80);
  if (!address) return false;
  const std::string& host = address->host;
  in6_addr parsed{};
  return host == "localhost" || inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &parsed) == 1 ||
         std::ranges::any_of(names, [&](const std::string& name) { return Lower(name) == host; });
}

bool CrossOrigin(const http::Head& head) {
  const std::string origin = Lower(head.Header("origin"));
  if (origin.empty()) return SaysCrossSite(head) && head.Header("sec-fetch-mode") != "navigate";
  if (head.Header("sec-fetch-site") == "same-origin") return false;
  const std::string host = Lower(head.Header("host"));
  return SaysCrossSite(head) || (origin != "http://" + host && origin != "https://" + host);
}

bool CrossOriginApiCall(const http::Head& head, const std::vector<std::string>& names) {
  if (!CrossOrigin(head)) return false;
  if (SaysCrossSite(head)) return true;
  // The console's calls, which pass any proxy. This header too needs a preflight.
  if (head.Header("x-requested-with") == "blastcell" || !KeyInSubprotocol(head).empty()) {
    return false;
  }
  if (!ViaProxy(head)) return true;
  // What browsers may call us, if we have been told.
  std::vector<std::string> known;
  for (const std::string& name : names) {
    if (Lower(name) != HostIn(head.Header("host"))) known.push_back(Lower(name));
  }
  const std::string forwarded = HostIn(Split(head.Header("x-forwarded-host"), ',').front());
  if (!forwarded.empty()) known.push_back(forwarded);
  if (known.empty()) return !NeededPreflight(head);
  return std::ranges::count(known, HostIn(head.Header("origin"))) == 0;
}

std::string KeyInSubprotocol(const http::Head& head) {
  constexpr std::string_view kPrefix = "bearer.";
  for (const std::string& offer : Split(head.Header("sec-websocket-protocol"), ',')) {
    if (Trim(offer).starts_with(kPrefix)) return std::string(Trim(offer).substr(kPrefix.size()));
  }
  return "";
}

}  // namespace blastcell::api
