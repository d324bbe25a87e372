#include "server/api/jobs.h"

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "jobs/record.h"
#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

// A replay has those of the job that it repeats. Returns whether there were any.
bool ErasePasswords(Json& holder) {
  if (!Member(holder, "options").is_object()) return false;
  Json& options = holder["options"];
  const bool had_some = !Member(options, "passwords").empty();
  options.erase("passwords");
  return ErasePasswords(options) || had_some;
}

Json WithoutBookkeeping(Json record) {
  for (const char* name : {"terms", "run_key", "lab", "claims", "wall_lead"}) record.erase(name);
  record["owner"] = jobs::OwnerOf(record);
  return record;
}

}  // namespace

Expected<Json> SubmitJob(Services& services, Call& call, Json request, TempFolder inputs) {
  // Its result is what everybody's guests then start from.
  if (Text(request, "kind") == "template")
    TRY(RequireRole(call, Role::kAdmin, "building a template"));
  request["owner"] = call.caller().name;
  Json record = TRY(services.jobs.Submit(request, std::move(inputs)));
  call.Note(Cat(Text(record, "id"), " ", Text(record, "kind"), " ", Text(record, "label")));
  return record;
}

Expected<TempFolder> InputsOf(Services& services, Call& call, const std::string& job) {
  Json record = TRY(services.jobs.Describe(job));
  if (Text(record, "kind") == "template") TRY(RequireRole(call, Role::kAdmin, "a build's files"));
  if (ErasePasswords(record)) {
    TRY(RequireOwner(call, jobs::OwnerOf(record), Cat("job ", job, " has passwords, and")));
  }
  return services.jobs.CopyInputs(job);
}

Json JobJson(Json record, const Caller& caller) {
  if (!Owns(caller, jobs::OwnerOf(record))) ErasePasswords(record);
  return WithoutBookkeeping(std::move(record));
}

Json BriefJobJson(Json record) {
  for (const char* name : {"options", "log", "log_start", "generations"}) record.erase(name);
  return WithoutBookkeeping(std::move(record));
}

bool IsReportFile(std::string_view name) {
  static const std::set<std::string> ours = {
      "report.json",  "report.html",   "iocs.csv",      "stix.json",       "misp.json",
      "capture.pcap", "egress.ndjson", "note.md",       "manifest.sha256", "osv.json",
      "openvex.json", "junit.xml",     "sbom.cdx.json", "console.log",     "syscalls.log"};
  // Reports within a report have folders of their own. In any other, a guest may choose names.
  const std::vector<std::string> parts = Split(name, '/');
  size_t at = 0;
  while (at + 1 < parts.size()) {
    if (parts[at] == "members" || parts[at] == "branches") {
      at += 2;
    } else if (parts[at] == "first-run" || parts[at] == "a" || parts[at] == "b") {
      ++at;
    } else {
      return false;
    }
  }
  return at + 1 == parts.size() && ours.contains(parts[at]);
}

}  // namespace blastcell::api
