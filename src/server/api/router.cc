#include "server/api/router.h"

#include <algorithm>

#include "base/text.h"
#include "server/api/openapi.h"
#include "server/api/services.h"

namespace blastcell::api {

struct Router::Entry {
  Route route;
  Handler handler;
  std::vector<std::string> parts;

  [[nodiscard]] bool Fits(const std::vector<std::string>& given) const {
    const bool slash_left_out = parts.back().empty() && given.size() + 1 == parts.size();
    const auto needed = std::span(parts).first(parts.size() - (slash_left_out ? 1 : 0));
    return std::ranges::equal(needed, given,
                              [](const std::string& ours, const std::string& theirs) {
                                return ours.starts_with('{') ? !theirs.empty() : ours == theirs;
                              });
  }
};

Router::Router() = default;

Router::~Router() = default;

void Router::Insert(Route route, detail::Invoker invoker) {
  auto entry = std::make_unique<Entry>();
  entry->parts = Split(route.path, '/');
  entry->handler = [invoker = std::move(invoker), takes_sandbox = route.takes_sandbox](
                       Services& services, Call& call) -> Status {
    sandbox::SandboxPtr box;
    if (takes_sandbox) box = TRY(services.lab.Find(call.Param("id")));
    return invoker({services, call, box.get()});
  };
  entry->route = std::move(route);
  entries_.push_back(std::move(entry));
}

void Router::Wrap(const std::function<Handler(const Route&, Handler)>& wrap) {
  for (const auto& entry : entries_) entry->handler = wrap(entry->route, entry->handler);
}

const Router::Entry* Router::Match(Call& call, std::string& allowed) const {
  for (const Dialect& dialect : dialects_) {
    if (call.path().starts_with(dialect.prefix)) call.SetDialect(dialect);
  }
  const std::vector<std::string> given = Split(call.path(), '/');
  // "{" sorts after letters, so the least of the fitting paths is the most literal one.
  const std::string* path = nullptr;
  for (const auto& entry : entries_) {
    if (entry->Fits(given) && (path == nullptr || entry->route.path < *path)) {
      path = &entry->route.path;
    }
  }
  for (const auto& entry : entries_) {
    if (path == nullptr || entry->route.path != *path) continue;
    // Monitors ask with HEAD. Other routes stream or act, which it must not set off.
    const bool as_get = call.head().method == "HEAD" && entry->route.role == Role::kAnyone;
    if (entry->route.method != (as_get ? "GET" : call.head().method)) {
      allowed += (allowed.empty() ? "" : ", ") + entry->route.method;
      continue;
    }
    http::Fields params;
    for (size_t at = 0; at < given.size(); ++at) {
      const std::string& part = entry->parts[at];
      if (part.starts_with('{'))
        params[part.substr(1, part.size() - 2)] = http::Unescape(given[at]);
    }
    call.SetParams(std::move(params));
    return entry.get();
  }
  return nullptr;
}

bool Router::HasKeyScheme(const std::string& scheme) const {
  return std::ranges::count(dialects_, scheme, &Dialect::key_scheme) > 0;
}

const Route& Router::RouteOf(const Entry& entry) { return entry.route; }

Status Router::Run(const Entry& entry, Call& call) const try {
  TRY(call.ReadRequest(entry.route));
  return entry.handler(*services_, call);
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

std::string Router::OpenApi(int indent) const {
  std::vector<const Route*> routes;
  routes.reserve(entries_.size());
  for (const auto& entry : entries_) routes.push_back(&entry->route);
  return OpenApiDocument(routes, jobs_, indent);
}

}  // namespace blastcell::api
