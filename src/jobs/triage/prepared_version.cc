#include "jobs/triage/prepared_version.h"

#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "engine/templates/built_in.h"
#include "engine/templates/catalog.h"
#include "jobs/triage/target_parts.h"

namespace blastcell::triage {
namespace {

using sandbox::Sandbox;
using templates::RunLine;

constexpr Millis kPatience = 10min;

Status PlacePoc(Sandbox& guest, const SweepContext& sweep, const VersionSpec& version) {
  const std::string& user = sweep.spec.user;
  const Status copied = templates::CopyIn(guest, sweep.poc.folder, kPocFolder, user);
  if (!copied) return Within("giving the PoC to " + user, copied.error());
  if (!version.build) return {};
  sandbox::Command command =
      sandbox::Shell("set -e; " + version.build.text, version.target.timeout);
  command.user = user;
  command.cwd = kPocFolder;
  const sandbox::Result built = TRY(sandbox::RunCommand(guest, std::move(command), 1 << 20));
  const int status = sandbox::ExitStatus(built.ending);
  if (status == 0) return {};
  return templates::Mistake(version.build.where, "the PoC does not build (status ", status,
                            "): ", templates::LastWords(built.out + built.err));
}

Status StartRecorders(Sandbox& guest, const PreparedVersion& prepared) {
  const Spec& spec = prepared.sweep.spec;
  TRY(RunLine(guest, {Cat(kWatch, " arm"), "starting the recorders"}, kPatience, {}));
  if (spec.strace && prepared.HasService()) {
    TRY(RunLine(guest, {Cat(kWatch, " attach"), "strace"}, kPatience, {}));
  }
  return spec.peer.empty() ? PlacePoc(guest, prepared.sweep, prepared.version) : Status();
}

Expected<sandbox::SnapshotPtr> Freeze(const PreparedVersion& prepared,
                                      const sandbox::SnapshotPtr& from,
                                      const std::function<Status(Sandbox&)>& work) {
  jobs::GuestSpec spec = prepared.sweep.GuestFor(prepared.version, "preparation");
  spec.ttl += prepared.version.target.timeout;
  spec.network = {.mode = "none"};
  const jobs::Guest guest = TRY(jobs::StartGuest(prepared.sweep.job, from, std::move(spec)));
  TRY(work(*guest));
  return guest->Capture();
}

}  // namespace

bool PreparedVersion::HasService() const {
  return std::ranges::any_of(stage.services,
                             [](const auto& service) { return bool(service.start); });
}

Line PreparedVersion::Health() const {
  Line health = version.health;
  for (const templates::Service& service : stage.services) {
    if (!version.health && service.ready) health = service.ready;
  }
  return health;
}

templates::Recipe WithBacktraces(templates::Recipe target) {
  if (target.archive && target.into.empty()) return target;
  const std::vector<Line> tool = {Line{"elfutils", "the tool for backtraces"}};
  target.packages.insert(target.packages.begin(), tool);
  return target;
}

Expected<templates::Stage> BakeTarget(const SweepContext& sweep, const VersionSpec& version) {
  jobs::Context& context = sweep.job;
  const templates::Watcher watcher = context.watcher();
  const sandbox::SnapshotPtr below =
      TRY(context.catalog.Resolve(version.target.parent.text, context.progress));
  const templates::Stage parent = TRY(context.catalog.Revive(below->id, watcher));
  templates::Recipe recipe = parent.debian ? WithBacktraces(version.target) : version.target;
  // Another CPU takes a boot, which would lose what a user's template has in memory.
  if (recipe.cpus == 0 && version.target.parent.text == templates::kBase)
    recipe.cpus = std::max(2U, below->lineage.machine.cpus);
  return context.catalog.Bake(recipe, watcher);
}

Expected<PreparedVersion> PrepareVersion(const SweepContext& sweep, const VersionSpec& version,
                                         templates::Stage stage) {
  PreparedVersion prepared{sweep, version, std::move(stage)};
  prepared.target = TRY(Freeze(prepared, prepared.stage.snapshot, [&](Sandbox& guest) -> Status {
    TRY(templates::CopyIn(guest, Libexec("triage/watch"), kWatch));
    TRY(SurveyTarget(guest, prepared));
    if (sweep.spec.restart && !prepared.HasService()) {
      return Fail(Fault::kBadInput, "`restart` needs a target with a `start`");
    }
    if (version.oracle.hang.value_or(false) && prepared.HasService() && !prepared.Health()) {
      return Fail(Fault::kBadInput, "a service's hang can only be seen with `health` or `ready`");
    }
    return StartRecorders(guest, prepared);
  }));
  if (!sweep.spec.peer.empty()) {
    const sandbox::SnapshotPtr peer =
        TRY(sweep.job.catalog.Resolve(sweep.spec.peer, sweep.job.progress));
    prepared.peer = TRY(
        Freeze(prepared, peer, [&](Sandbox& guest) { return PlacePoc(guest, sweep, version); }));
  }
  return prepared;
}

}  // namespace blastcell::triage
