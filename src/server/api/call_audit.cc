#include "server/api/call_audit.h"

#include "base/text.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxNameBytes = 500;
constexpr size_t kMaxDetailBytes = 2000;

bool Changes(const Route& route) {
  return route.changes || route.method != "GET" || route.status == 101;
}

// Whatever takes a guest's bytes or a job's results out of the lab. Lists and states, which clients
// poll, do not count.
bool Reads(const Route& route) {
  return route.role == Role::kSubmit || route.media == kOctetStream || route.gives_results;
}

AuditEntry AuditEntryOf(const Call& call, AuditEvent event, int64_t time) {
  AuditEntry entry{.time = FormatTime(time),
                   .event = event,
                   .call = call.id(),
                   .key = call.caller().name,
                   .peer = call.peer().address,
                   .method = call.head().method.substr(0, 16),
                   .path = ValidUtf8(call.path().substr(0, kMaxNameBytes))};
  // A proxy appends the address that it saw. Without a proxy, this is the caller's own claim.
  if (const std::string hops = call.head().Header("x-forwarded-for"); !hops.empty()) {
    entry.forwarded_for = ValidUtf8(Trim(Split(hops, ',').back()).substr(0, 64));
  }
  for (const char* name : {"path", "name"}) {
    const std::string file = call.RawParameter(name);
    if (!file.empty()) entry.file = ValidUtf8(file.substr(0, kMaxNameBytes));
  }
  return entry;
}

AuditLog::Kind AuditKindOf(const Route& route) {
  return Changes(route) ? AuditLog::Kind::kChanges : AuditLog::Kind::kReads;
}

}  // namespace

bool AuditBeginning(AuditLog& log, const Call& call, const Route& route) {
  if (route.role == Role::kAnyone || (!Changes(route) && !Reads(route))) return false;
  log.Append(AuditKindOf(route), AuditEntryOf(call, AuditEvent::kBegin, WallMillis()));
  return true;
}

void AuditCommand(AuditLog& log, const Call& call) {
  AuditEntry entry = AuditEntryOf(call, AuditEvent::kCommand, WallMillis());
  entry.command = ValidUtf8(call.note().substr(0, kMaxDetailBytes));
  if (call.note().size() > kMaxDetailBytes) entry.command_bytes = call.note().size();
  log.Append(AuditLog::Kind::kChanges, entry);
}

void AuditEnd(AuditLog& log, const Call& call, const Route& route, int64_t began, bool begun) {
  const bool refused = !begun && (call.status() == 401 || call.status() == 403);
  const bool signs_in_or_out = route.role == Role::kAnyone && Changes(route) && call.status() < 300;
  if (!begun && !refused && !signs_in_or_out) return;
  AuditEntry entry = AuditEntryOf(call, refused ? AuditEvent::kRefused : AuditEvent::kEnd, began);
  entry.status = call.status();
  entry.duration_ms = WallMillis() - began;
  if (!call.note().empty()) entry.detail = ValidUtf8(call.note().substr(0, kMaxDetailBytes));
  log.Append(refused ? AuditLog::Kind::kRefusals : AuditKindOf(route), entry);
}

}  // namespace blastcell::api
