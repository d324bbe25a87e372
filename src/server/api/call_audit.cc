#include "server/api/call_audit.h"

#include "base/json.h"
#include "base/text.h"

namespace blastcell::api {
namespace {

using Kind = AuditLog::Kind;

constexpr size_t kMaxNameBytes = 500;
constexpr size_t kMaxDetailBytes = 2000;

bool Changes(const Route& route) {
  return route.changes || route.method != "GET" || route.status == 101;
}

// Whatever takes a guest's bytes or a job's results out of the lab. Lists and states, which clients
// poll, do not count.
bool Reads(const Route& route) {
  const std::string& path = route.path;
  return route.role == Role::kSubmit || route.media == "application/octet-stream" ||
         path.find("/report") != std::string::npos || path.ends_with("/page") ||
         path.ends_with("/logs") || path.ends_with("/network");
}

Json Entry(const Call& call, const char* event, int64_t time) {
  Json entry{{"time", FormatTime(time)},
             {"event", event},
             {"call", call.id()},
             {"key", call.caller().name},
             {"peer", call.peer().address},
             {"method", call.head().method.substr(0, 16)},
             {"path", ValidUtf8(call.path().substr(0, kMaxNameBytes))}};
  // A proxy appends the address that it saw. Without a proxy, this is the caller's own claim.
  const std::string hops = call.head().Header("x-forwarded-for");
  if (!hops.empty())
    entry["forwarded_for"] = ValidUtf8(Trim(Split(hops, ',').back()).substr(0, 64));
  for (const char* name : {"path", "name"}) {
    const std::string file = call.Query(name);
    if (!file.empty()) entry["file"] = ValidUtf8(file.substr(0, kMaxNameBytes));
  }
  return entry;
}

}  // namespace

bool AuditBeginning(AuditLog& log, const Call& call, const Route& route) {
  if (route.role == Role::kAnyone || (!Changes(route) && !Reads(route))) return false;
  log.Append(call.caller().name, Changes(route) ? Kind::kChanges : Kind::kReads,
             Entry(call, "begin", WallMillis()));
  return true;
}

void AuditCommand(AuditLog& log, const Call& call) {
  Json entry = Entry(call, "command", WallMillis());
  entry["command"] = ValidUtf8(call.note().substr(0, kMaxDetailBytes));
  if (call.note().size() > kMaxDetailBytes) entry["command_bytes"] = call.note().size();
  log.Append(call.caller().name, Kind::kChanges, entry);
}

void AuditEnd(AuditLog& log, const Call& call, const Route& route, int64_t began, bool begun) {
  const bool refused = !begun && (call.status() == 401 || call.status() == 403);
  const bool signs_in_or_out = route.role == Role::kAnyone && Changes(route) && call.status() < 300;
  if (!begun && !refused && !signs_in_or_out) return;
  Json entry = Entry(call, refused ? "refused" : "end", began);
  entry.update({{"status", call.status()}, {"duration_ms", WallMillis() - began}});
  if (!call.note().empty()) entry["detail"] = ValidUtf8(call.note().substr(0, kMaxDetailBytes));
  const Kind kind = refused ? Kind::kRefusals : Changes(route) ? Kind::kChanges : Kind::kReads;
  log.Append(call.caller().name, kind, entry);
}

}  // namespace blastcell::api
