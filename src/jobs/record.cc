#include "jobs/record.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "http/faults.h"
#include "jobs/options.h"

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

Expected<Json> FindTwin(Runner& runner, const Json& request) {
  const std::string print = Text(request, "fingerprint");
  if (print.empty()) return Json();
  for (Json& twin :
       TRY(runner.List({.field = "fingerprint", .value = print, .newest_first = true}))) {
    if (twin.contains("finished_at") && Text(twin, "status") != "complete") continue;
    twin["reused"] = true;
    return std::move(twin);
  }
  return Json();
}

Expected<Json> NewRecord(const Kind& kind, const Json& request, const Path& inputs) {
  Json record{{"id", NewId("job")},
              {"kind", kind.name},
              {"label", Text(request, "label")},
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
  if (kind.check) TRY(kind.check(record["options"], inputs));
  return record;
}

void MarkEnded(Json& record, std::string_view state) {
  record["state"] = state;
  record["finished_at"] = FormatTime(WallMillis());
}

void MarkFailed(Json& record, const Error& error) {
  MarkEnded(record, "failed");
  record["error"] = error.message;
  record["code"] = http::CodeOf(error.fault);
}

Expected<Json> RunAttempt(const Kind& kind, const Json& record, const Folder& folder,
                          Context& context) try {
  TRY(folder.BeginAttempt());
  if (Flag(record, "require_kvm")) TRY(RequireKvm(context.lab, context.progress));
  Json report = TRY(kind.run(context));
  if (context.request() == Request::kCancel) return Fail(Fault::kConflict, "cancelled");
  report["job"] = context.id;
  TRY(folder.Commit(Dump(report, 2) + "\n", kind.html ? kind.html(report) : ""));
  return report;
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

}  // namespace blastcell::jobs
