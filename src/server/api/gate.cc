#include "server/api/gate.h"

#include "base/text.h"
#include "server/api/tickets.h"

namespace blastcell::api {
namespace {

std::string SecretOf(const Call& call, const Router& router) {
  const std::string header = call.head().Header("authorization");
  if (const size_t space = header.find(' '); space != std::string::npos) {
    const std::string scheme = Lower(header.substr(0, space));
    if (scheme == "bearer" || router.HasKeyScheme(scheme)) {
      return std::string(Trim(header.substr(space)));
    }
  }
  const std::string offered = KeyInSubprotocol(call.head());
  return offered.empty() ? call.RawParameter("access_token") : offered;
}

Caller LocalCaller(const http::Head& head) {
  if (!head.headers.contains(kCallerHeader)) return {kLocalCaller, Role::kAdmin};
  std::vector<std::string> words = Split(head.Header(kCallerHeader), ' ');
  words.resize(3);
  return {words[1], codec::FromWord<Role>(words[0]).value_or(Role::kAnyone), words[2]};
}

Gate::Decision ByRole(const Caller& caller, Role needed) {
  if (caller.role >= needed) return {caller};
  return {caller, 403, "forbidden",
          Cat("this needs the role ", NameOf(needed), ", and the key has ", NameOf(caller.role))};
}

}  // namespace

std::optional<Key> Gate::KeyOf(const Call& call, const Route& route) {
  const std::string ticket = call.RawParameter("ticket");
  if (!route.takes_ticket || ticket.empty()) return keys_.Find(SecretOf(call, router_));
  return RedeemTicket(keys_, ticket, call.path(), call.RawParameter("name"));
}

Gate::Decision Gate::Decide(const Call& call, const Route& route) {
  const Role needed = route.role;
  if (call.peer().local) return ByRole(LocalCaller(call.head()), needed);
  const std::optional<Key> key = KeyOf(call, route);
  const Caller caller = key ? Caller{key->name, key->role, key->id} : Caller();
  RateLimiter& keyless = needed == Role::kAnyone ? public_ : refused_;
  if (!(key ? keyed_.Admit(caller.name) : keyless.Admit(call.peer().address))) {
    return {caller, 429, "rate_limited", "too many requests; try again in a second"};
  }
  // A page that rebinds its name has no key, so a caller with one may use any name. A caller that
  // names no host is no browser.
  const std::string host = call.head().Header("host");
  if (!key && needed == Role::kAnyone && !host.empty() && !HostIsOurs(host, host_names_)) {
    return {caller, 403, "forbidden", "unknown Host; name it with `serve --host-name`"};
  }
  if (CrossOriginApiCall(call.head(), host_names_)) {
    return {caller, 403, "forbidden",
            "requests from other sites' pages are refused; behind a proxy, name this site with "
            "`serve --host-name`"};
  }
  if (needed == Role::kAnyone) return {caller};
  if (!key) {
    return {caller, 401, "unauthorized",
            "a valid API key is needed; make one with `blastcell key create NAME`"};
  }
  return ByRole(caller, needed);
}

}  // namespace blastcell::api
