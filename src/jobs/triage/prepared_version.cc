#include "jobs/triage/prepared_version.h"

#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "engine/templates/built_in.h"
#include "engine/templates/catalog.h"
#include "jobs/triage/target_parts.h"
#include "jobs/triage/target_steps.h"

namespace blastcell::triage {
namespace {

using sandbox::Sandbox;
using templates::RunLine;

constexpr Millis kPatience = 10min;

// What sends a raw request, and what reads an answer's status.
Status PlaceHttpTools(Sandbox& guest, const PreparedVersion& prepared) {
  const bool has_peer = !prepared.sweep.spec.peer.empty();
  if (prepared.version.command.text.find(kSendRequest) != std::string::npos) {
    std::string places = has_peer ? "target" : "localhost";
    for (const int port : prepared.parts.ports) places += Cat(' ', port);
    TRY(templates::CopyIn(guest, Libexec("triage/send_request.py"), kSendRequest));
    TRY(sandbox::PutFile(guest, {"/var/triage/ports", 0644, "root"}, SourceFrom(places)));
  }
  if (!prepared.version.oracle.http_status) return {};
  TRY(templates::CopyIn(guest, Libexec("triage/http_status.py"), kHttpStatusTool));
  if (!has_peer) return {};
  TRY(templates::CopyIn(guest, Libexec("triage/watch"), kWatch));
  TRY(RunLine(guest, {Cat(kWatch, " capture eth0 ", kPeerCapture), "starting the capture"},
              kPatience, {}));
  return {};
}

Status PlacePoc(Sandbox& guest, const PreparedVersion& prepared) {
  const Spec& spec = prepared.sweep.spec;
  const VersionSpec& version = prepared.version;
  const Status copied = templates::CopyIn(guest, prepared.sweep.poc.folder, kPocFolder, spec.user);
  if (!copied) return Within("giving the PoC to " + spec.user, copied.error());
  TRY(PlaceHttpTools(guest, prepared));
  if (!spec.downloads.required.empty() || !version.go_module.empty()) {
    TRY(RunLine(guest,
                {Cat("[ ! -f ", kAfterPocCopy, " ] || . ", kAfterPocCopy), "setting the PoC up"},
                kPatience, {}));
  }
  if (!version.build) return {};
  sandbox::Command command =
      prepared.AsPoc("set -e; " + version.build.text, version.target.timeout);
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
  return {};
}

// One of its threads patches code while another runs it, which crashes on parallel emulated CPUs.
bool HasJava(const templates::Recipe& recipe) {
  return std::ranges::any_of(recipe.packages, [](const std::vector<Line>& group) {
    const std::string names = Join(templates::TextsOf(group), " ");
    return names.find("jdk") != std::string::npos || names.find("-jre") != std::string::npos;
  });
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

bool PreparedVersion::HasOwnFiles() const {
  const Source& source = sweep.spec.source;
  return source.request.kind == SourceKind::kGit ||
         (source.request.kind == SourceKind::kPackage && !source.IsPackageOf("deb"));
}

sandbox::Command PreparedVersion::AsPoc(std::string script, Millis timeout) const {
  const Spec& spec = sweep.spec;
  if (!spec.downloads.required.empty()) script.insert(0, Cat(". ", kPocEnvironment, "; "));
  // An image that serves nothing is there for its programs and libraries.
  const bool is_inside = spec.HasOneContainer() && !HasService() && spec.peer.empty();
  if (is_inside) {
    script = Cat("exec ", kEnterContainer, " $(id -u ", spec.user, ") $(id -g ", spec.user, ") ",
                 kPocFolder, ' ', ShellQuote(script));
  }
  sandbox::Command command = sandbox::Shell(std::move(script), timeout);
  command.user = is_inside ? "root" : spec.user;
  command.cwd = kPocFolder;
  return command;
}

Expected<templates::Recipe> PeerRecipe(const Spec& spec) {
  templates::Recipe machine{.name = spec.id + "@peer", .parent = {Lower(spec.peer), "peer"}};
  TRY(AddRequirements(spec, machine));
  return machine;
}

templates::Recipe WithBacktraces(templates::Recipe target) {
  if (target.archive && target.into.empty()) return target;
  const std::vector<Line> tool = {Line{"elfutils", "the tool for backtraces"}};
  target.packages.insert(target.packages.begin(), tool);
  return target;
}

Expected<templates::Stage> BakeTarget(const SweepContext& sweep, const VersionSpec& version) {
  if (version.release && !version.release->error.empty()) {
    return Fail(Fault::kBadInput, Printable(version.release->error));
  }
  jobs::Context& context = sweep.job;
  const templates::Watcher watcher = context.watcher();
  const sandbox::SnapshotPtr below =
      TRY(context.catalog.Resolve(version.target.parent.text, context.progress));
  const templates::Stage parent = TRY(context.catalog.Revive(below->id, watcher));
  templates::Recipe recipe = parent.debian ? WithBacktraces(version.target) : version.target;
  // Another CPU takes a boot, which would lose what a user's template has in memory.
  const bool may_crash = below->backend == "qemu-tcg" && HasJava(recipe);
  if (recipe.cpus == 0 && version.target.parent.text == templates::kBase && !may_crash)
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
    TRY(StartRecorders(guest, prepared));
    if (!sweep.spec.peer.empty()) return {};
    TRY(PlacePoc(guest, prepared));
    return SurveyPrograms(guest, prepared);
  }));
  if (!sweep.spec.peer.empty()) {
    const templates::Recipe machine = TRY(PeerRecipe(sweep.spec));
    const sandbox::SnapshotPtr peer =
        sweep.spec.source.requires_where.empty()
            ? TRY(sweep.job.catalog.Resolve(sweep.spec.peer, sweep.job.progress))
            : TRY(sweep.job.catalog.Bake(machine, sweep.job.watcher())).snapshot;
    prepared.peer =
        TRY(Freeze(prepared, peer, [&](Sandbox& guest) { return PlacePoc(guest, prepared); }));
  }
  return prepared;
}

}  // namespace blastcell::triage
