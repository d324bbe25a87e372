#include "api/gate.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.h"
#include "http/sockets.h"

namespace blastcell::api {
namespace {

std::string SecretOf(const Call& call) {
  const std::string header = call.head().Header("authorization");
  if (Lower(header).starts_with("bearer ")) return std::string(Trim(header.substr(7)));
  if (Lower(header).starts_with("token ")) return std::string(Trim(header.substr(6)));  // CAPE's.
  return call.Query("access_token");
}

// Browsers name the page behind a request; one from another site is refused.
bool CrossOrigin(const http::Head& head) {
  const std::string origin = Lower(head.Header("origin"));
  const std::string host = Lower(head.Header("host"));
  return !origin.empty() && origin != "http://" + host && origin != "https://" + host;
}

Caller LocalCaller(const http::Head& head) {
  if (!head.headers.contains(kCallerHeader)) return {"(local)", Role::kAdmin};
  const std::string header = head.Header(kCallerHeader);
  const size_t space = header.find(' ');
  if (space == std::string::npos) return {};
  return {header.substr(space + 1), RoleNamed(header.substr(0, space))};
}

Gate::Decision ByRole(const Caller& caller, Role needed) {
  if (caller.role >= needed) return {caller};
  return {caller, 403, "forbidden",
          Cat("this needs the role ", NameOf(needed), ", and the key has ", NameOf(caller.role))};
}

}  // namespace

bool HostIsOurs(std::string_view header, const std::vector<std::string>& names) {
  const auto address = http::ParseAddress(header, 80);
  if (!address) return false;
  const std::string& host = address->host;
  in6_addr parsed{};
  return host == "localhost" || inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &parsed) == 1 ||
         std::ranges::any_of(names, [&](const std::string& name) { return Lower(name) == host; });
}

Gate::Decision Gate::Decide(const Call& call, const Peer& peer, Role needed) {
  if (peer.local) return ByRole(LocalCaller(call.head()), needed);
  const std::optional<Key> key = keys_.Find(SecretOf(call));
  const Caller caller = key ? Caller{key->name, key->role} : Caller();
  if (!(key ? keyed_.Admit(caller.name) : keyless_.Admit(peer.address))) {
    return {caller, 429, "rate_limited", "too many requests; try again in a second"};
  }
  // A page that rebinds its name has no key, so a caller with one may use any name.
  if (!key && needed == Role::kAnyone && !HostIsOurs(call.head().Header("host"), host_names_)) {
    return {caller, 403, "forbidden", "unknown Host; name it with `serve --host-name`"};
  }
  if (CrossOrigin(call.head())) {
    return {caller, 403, "forbidden", "requests from other sites' pages are refused"};
  }
  if (needed == Role::kAnyone) return {caller};
  if (!key) {
    return {caller, 401, "unauthorized",
            "a valid API key is needed; make one with `blastcell key create NAME`"};
  }
  return ByRole(caller, needed);
}

}  // namespace blastcell::api
