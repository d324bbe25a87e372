#include "jobs/triage/rig.h"

#include <algorithm>

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/transcript.h"

namespace blastcell::triage {
namespace {

using sandbox::Sandbox;
using templates::RunLine;

constexpr Millis kPatience = 10min;

Status PlacePoc(Sandbox& guest, const Setting& setting, const Case& what) {
  const std::string& user = setting.spec.user;
  const Status copied = templates::CopyIn(guest, setting.poc.folder, kPocFolder, user);
  if (!copied) return Within("giving the PoC to " + user, copied.error());
  if (!what.build) return {};
  sandbox::Command command = sandbox::Shell("set -e; " + what.build.text, what.target.timeout);
  command.user = user;
  command.cwd = kPocFolder;
  const sandbox::Result built = TRY(sandbox::RunCommand(guest, std::move(command), 1 << 20));
  const int status = sandbox::ExitStatus(built.ending);
  if (status == 0) return {};
  return templates::Mistake(what.build.where, "the PoC does not build (status ", status,
                            "): ", templates::LastWords(built.out + built.err));
}

Status StartRecorders(Sandbox& guest, const Rig& rig) {
  const Spec& spec = rig.setting.spec;
  TRY(templates::CopyIn(guest, Libexec("triage/watch"), kWatch));
  TRY(RunLine(guest, {Cat(kWatch, " arm"), "starting the recorders"}, kPatience, {}));
  if (spec.strace && rig.HasService()) {
    TRY(RunLine(guest, {Cat(kWatch, " attach"), "strace"}, kPatience, {}));
  }
  return spec.peer.empty() ? PlacePoc(guest, rig.setting, rig.what) : Status();
}

Expected<sandbox::SnapshotPtr> Freeze(const Rig& rig, const sandbox::SnapshotPtr& from,
                                      const std::function<Status(Sandbox&)>& work) {
  sandbox::Lab& lab = rig.setting.context.lab;
  sandbox::Options options = rig.setting.OptionsFor(rig.what, "preparation");
  options.ttl += rig.what.target.timeout;
  options.network = {.mode = "none"};
  rig.setting.clock.Apply(*from, options);
  sandbox::SandboxPtr created = TRY(lab.Create(from, std::move(options)));
  const sandbox::ScopedSandbox guest(lab, std::move(created));
  TRY(work(*guest));
  return guest->Capture();
}

}  // namespace

sandbox::Options Setting::OptionsFor(const Case& what, const std::string& attempt) const {
  const Millis longest = kMaxStretch * (4 * spec.timeout + spec.settle.value_or(0s));
  sandbox::Options options{
      .ttl = std::min<Millis>(longest + what.target.ready_timeout + 1h, sandbox::kMaxTtl / 2),
      .metadata = {{"purpose", "triage"},
                   {"job", context.id},
                   {"report", spec.id},
                   {"version", what.version},
                   {"attempt", attempt},
                   {"poc_sha256", poc.sha256}},
      .network = network,
      .patience = 10min,
      .progress = context.progress};
  if (!spec.cve.empty()) options.metadata["cve"] = spec.cve;
  return options;
}

bool Rig::HasService() const {
  return std::ranges::any_of(stage.services,
                             [](const auto& service) { return bool(service.start); });
}

Line Rig::Health() const {
  Line health = what.health;
  for (const templates::Service& service : stage.services) {
    if (!what.health && service.ready) health = service.ready;
  }
  return health;
}

templates::Recipe WithBacktraces(templates::Recipe target) {
  if (target.archive && target.into.empty()) return target;
  const std::vector<Line> tool = {Line{"elfutils", "the tool for backtraces"}};
  target.packages.insert(target.packages.begin(), tool);
  return target;
}

Expected<templates::Stage> BakeTarget(const Setting& setting, const Case& what) {
  jobs::Context& context = setting.context;
  const templates::Watcher watcher{context.progress, [&] { return setting.Cancelled(); }};
  const sandbox::SnapshotPtr below =
      TRY(context.catalog.Resolve(what.target.parent.text, context.progress));
  const templates::Stage parent = TRY(context.catalog.Revive(below->id, watcher));
  templates::Recipe recipe = parent.debian ? WithBacktraces(what.target) : what.target;
  if (recipe.cpus == 0) recipe.cpus = std::max(2U, below->lineage.machine.cpus);
  return context.catalog.Bake(recipe, watcher);
}

Expected<Rig> Arm(const Setting& setting, const Case& what, templates::Stage stage) {
  Rig rig{setting, what, std::move(stage)};
  if (setting.spec.restart && !rig.HasService()) {
    return Fail(Fault::kBadInput, "`restart` needs a target with a `start`");
  }
  if (what.oracle.hang && rig.HasService() && !rig.Health()) {
    return Fail(Fault::kBadInput, "a service's hang can only be seen with `health` or `ready`");
  }
  rig.target = TRY(
      Freeze(rig, rig.stage.snapshot, [&](Sandbox& guest) { return StartRecorders(guest, rig); }));
  if (!setting.spec.peer.empty()) {
    const sandbox::SnapshotPtr peer =
        TRY(setting.context.catalog.Resolve(setting.spec.peer, setting.context.progress));
    rig.peer =
        TRY(Freeze(rig, peer, [&](Sandbox& guest) { return PlacePoc(guest, setting, what); }));
  }
  return rig;
}

}  // namespace blastcell::triage
