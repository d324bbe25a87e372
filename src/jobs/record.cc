#include "jobs/record.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "jobs/digest.h"
#include "jobs/options.h"
#include "jobs/reuse.h"
#include "report/envelope.h"
#include "server/http/faults.h"

namespace blastcell::jobs {

Expected<const Kind*> FindKind(const std::vector<Kind>& kinds, const std::string& name) {
  std::vector<std::string> names;
  for (const Kind& kind : kinds) {
    if (kind.name == name) return &kind;
    names.push_back(kind.name);
  }
  return Fail(Fault::kBadInput, "no kind of job is called '", Printable(name),
              "'; there are: ", Join(names, ", "));
}

Expected<Json> NewRecord(const Kind& kind, const Json& request, const Path& inputs,
                         const std::string& run_key) {
  Json record{{"id", NewId("job")},
              {"kind", kind.name},
              {"label", Text(request, "label")},
              {"owner", OwnerOf(request)},
              {"state", "queued"},
              {"priority", Integer(request, "priority")},
              {"metadata", Json::object()},
              {"options", Json::object()},
              {"created_at", FormatTime(WallMillis())},
              {"interruptions", 0}};
  for (const char* name :
       {"metadata", "options", "group", "group_limit", "require_kvm", "fingerprint"}) {
    if (!Member(request, name).is_null()) record[name] = request[name];
  }
  if (!run_key.empty()) record["run_key"] = run_key;
  AddClaim(record, Text(request, "group"));
  if (kind.check) TRY(kind.check(record["options"], inputs));
  return record;
}

std::string OwnerOf(const Json& record) { return Text(record, "owner", sandbox::kUnknownOwner); }

void MarkEnded(Json& record, std::string_view state) {
  record["state"] = state;
  record["finished_at"] = FormatTime(WallMillis());
  if (const int64_t lead = WallLeadMillis(); lead != 0) record["wall_lead"] = lead;
  record.erase("claims");
}

std::optional<int64_t> SteadyEndOf(const Json& record) {
  const auto wall = ParseTime(Text(record, "finished_at"));
  return wall ? std::optional(*wall - Integer(record, "wall_lead")) : std::nullopt;
}

void MarkDone(Json& record, const Json& report, const std::vector<Kind>& kinds,
              const sandbox::Lab& lab, Request request) {
  MarkEnded(record, "done");
  AddDigest(record, report, kinds);
  if (request == Request::kFinish) record["finished_early"] = true;
  if (record.contains("run_key")) record["lab"] = LabStamp(lab.settings());
}

void MarkFailed(Json& record, const Error& error) {
  MarkEnded(record, "failed");
  record["error"] = error.message;
  record["code"] = http::CodeOf(error.fault);
}

void AddClaim(Json& record, const std::string& group) {
  constexpr size_t kMaxClaims = 64;
  const std::vector<std::string> claims = Texts(record, "claims");
  // No group is called "", so nobody drops that claim.
  const std::string claim = claims.size() < kMaxClaims ? group : "";
  if (std::ranges::count(claims, claim) == 0) record["claims"].push_back(claim);
}

bool IsClaimed(const Json& record, const std::string& group, const std::string& owner) {
  return !group.empty() && std::ranges::count(Texts(record, "claims"), group) > 0 &&
         (owner.empty() || owner == OwnerOf(record));
}

bool DropClaim(Json& record, const std::string& group) {
  std::vector<std::string> claims = Texts(record, "claims");
  std::erase(claims, group);
  record["claims"] = claims;
  return claims.empty();
}

Expected<Json> RunAttempt(const Kind& kind, const Json& record, const Folder& folder,
                          Context& context) try {
  TRY(folder.BeginAttempt());
  if (Flag(record, "require_kvm")) TRY(RequireKvm(context.lab, context.progress));
  const auto guests = context.lab.BeginJob(context.id, OwnerOf(record));
  Json report = TRY(kind.run(context));
  if (const std::set<std::string> visitors = guests->visitors(); !visitors.empty()) {
    const std::string problem = Cat("a guest of this job was entered or changed while it ran, by ",
                                    Join({visitors.begin(), visitors.end()}, ", "));
    if (kind.disturb) TRY(kind.disturb(report, problem, context.output));
    report::MarkIncomplete(report, problem);
  }
  if (context.request() == Request::kCancel) return Fail(Fault::kConflict, "cancelled");
  report["job"] = context.id;
  TRY(folder.Commit(Dump(report, 2) + "\n", kind.html ? kind.html(report) : ""));
  return report;
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

}  // namespace blastcell::jobs
