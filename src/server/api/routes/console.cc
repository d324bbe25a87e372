// The web console's files, and signing in to it with a link.
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "server/api/ownership.h"
#include "server/api/server.h"

namespace blastcell::api {
namespace {

constexpr auto kLinkLifetime = 10min;
constexpr auto kSessionLifetime = 12h;

// A link holds no key, but a code that gives one out once. The link that `ui` hands to a browser
// passes through a command line, where other users can read it, so its code is one that only the
// caller's own account can use, if we know that account.
class ConsoleLinks {
 public:
  // The link is good for as long as this call lasts, which also keeps a private server running.
  Status Offer(Server& server, Call& call) {
    const std::string url = TRY(server.OfferTcp());
    const std::string code = Hex(RandomBytes(24));
    const std::string own_code = Hex(RandomBytes(24));
    const Offered link{server.keys().BeginSession("(console)", kSessionLifetime),
                       After(kLinkLifetime)};
    TRY(call.BeginEvents());
    std::unique_lock lock(mutex_);
    unused_[Sha256(code)] = link;
    unused_[Sha256(own_code)] = {link.key, link.expiry, call.PeerAccount()};
    lock.unlock();
    Status sent = call.Send(kLinkEvent, {url, "/#code=" + code, "/#code=" + own_code});
    while (sent && !call.Abandoned()) std::this_thread::sleep_for(200ms);
    lock.lock();
    Withdraw(link.key);
    return sent;
  }

  Expected<Session> Redeem(Call& call, const std::string& code) {
    std::unique_lock lock(mutex_);
    const auto found = unused_.find(Sha256(code));
    if (found == unused_.end() || Now() >= found->second.expiry) {
      return Fail(Fault::kNotFound, "this link is used or too old; run `blastcell ui` again");
    }
    const Offered link = found->second;
    const bool allowed = !link.account || link.account == call.PeerAccount();
    if (allowed) Withdraw(link.key);
    lock.unlock();
    if (allowed) return Session{link.key};
    return Forbid(call, "this link is another account's; open the one that `blastcell ui` printed");
  }

 private:
  struct Offered {
    std::string key;
    Deadline expiry;
    std::optional<uid_t> account;
  };

  void Withdraw(const std::string& key) {
    std::erase_if(unused_, [&](const auto& entry) { return entry.second.key == key; });
  }

  std::mutex mutex_;
  std::map<std::string, Offered> unused_;  // By the hash of the code.
};

// A key that was pasted in is its holder's to keep, so only a link's key ends.
Status SignOut(Services& services, Call& call) {
  if (call.caller().name.empty()) return call.Refuse(401, "unauthorized", "this key has ended");
  call.OutliveKey();
  services.server.keys().EndSession(call.caller().key_id);
  services.server.open_calls().CutRevoked();
  return {};
}

void AddAsset(Router& router, const std::string& path, const char* file, const char* type) {
  router.Add({.method = "GET",
              .path = path,
              .role = Role::kAnyone,
              .summary = "A file of the web console",
              .media = type},
             [file, type](Call& call) -> Status {
               const std::string bytes = TRY(ReadFile(Libexec("console") / file));
               // The terminal writes style elements of its own.
               call.SetHeader("Content-Security-Policy",
                              "default-src 'none'; script-src 'self'; connect-src 'self'; "
                              "style-src 'self' 'unsafe-inline'; img-src data:; frame-src 'self'; "
                              "base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
               return call.ReplyBytes(200, Cat(type, "; charset=utf-8"), bytes);
             });
}

}  // namespace

void AddConsoleRoutes(Router& router) {
  AddAsset(router, "/", "index.html", "text/html");
  AddAsset(router, "/console/main.js", "main.js", "text/javascript");
  AddAsset(router, "/console/style.css", "style.css", "text/css");
  AddAsset(router, "/console/xterm.js", "xterm.js", "text/javascript");
  AddAsset(router, "/console/xterm.css", "xterm.css", "text/css");

  const auto links = std::make_shared<ConsoleLinks>();
  router.Add(
      {.method = "POST",
       .path = "/v1/console/links",
       .summary = "A `link` event that signs one browser in, while this call stays open",
       .media = kEventStream,
       .events = {kLinkEvent}},
      [links](Services& services, Call& call) { return links->Offer(services.server, call); });
  router.Add(
      {.method = "POST",
       .path = "/console/session",
       .role = Role::kAnyone,
       .summary = "Trade a link's code for a key that lasts 12 hours",
       .unknown_members = codec::Unknown::kSkip},
      [links](Call& call, Body<SessionRequest> body) { return links->Redeem(call, body->code); });
  router.Add({.method = "DELETE",
              .path = "/console/session",
              .role = Role::kAnyone,
              .summary = "End the link's key that this call bears, and all of its calls",
              .status = 204},
             SignOut);
}

}  // namespace blastcell::api
