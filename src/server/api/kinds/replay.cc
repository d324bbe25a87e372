#include "jobs/replay/replay.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/known_options.h"

namespace blastcell::api {

#define ENTRY(Name) jobs::Kind Name##Kind();
#include "api_kinds.inc"
#undef ENTRY

namespace {

Expected<jobs::Kind> Replayable(const std::string& name) {
#define ENTRY(Name) Name##Kind(),
  for (const jobs::Kind& kind : {
#include "api_kinds.inc"
       }) {
#undef ENTRY
    if (kind.name == name && name != "replay" && name != "template") return kind;
  }
  return Fail(Fault::kBadInput, "a job of the kind '", Printable(name), "' cannot be replayed");
}

Status Check(const Json& options, const Path& inputs) {
  TRY(jobs::CheckOptions("replay", options));
  const jobs::Kind kind = TRY(Replayable(Text(options, "kind")));
  return kind.check(Member(options, "options"), inputs);
}

Expected<Json> Run(jobs::Context& context) {
  const jobs::Kind kind = TRY(Replayable(Text(context.options, "kind")));
  return replay::Run(kind, context);
}

std::string Html(const Json& report) {
  const auto kind = Replayable(Text(Member(report, "replay"), "job_kind"));
  return kind && kind->html ? kind->html(report) : "";
}

Status Disturb(Json& report, const std::string& problem, const Path& output) {
  report["replay"]["same"] = false;  // Whatever it matched, it was not the same run.
  report["replay"]["only_now"].push_back(problem);
  const jobs::Kind kind = TRY(Replayable(Text(report["replay"], "job_kind")));
  return kind.disturb(report, problem, output);
}

}  // namespace

jobs::Kind ReplayKind() {
  return {.name = "replay", .check = Check, .run = Run, .html = Html, .disturb = Disturb};
}

}  // namespace blastcell::api
