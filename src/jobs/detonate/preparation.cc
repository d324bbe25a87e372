#include "jobs/detonate/preparation.h"

#include <re2/re2.h>

#include "base/install.h"
#include "base/text.h"
#include "behaviour/rules/fact.h"
#include "codec/codec.h"
#include "engine/templates/built_in.h"
#include "engine/templates/packages.h"
#include "jobs/detonate/lab_script.h"
#include "jobs/detonate/launch.h"
#include "jobs/detonate/runtimes.h"
#include "jobs/standin_parts.h"
#include "protocol/marks.h"

namespace blastcell::detonate {
namespace {

constexpr char kDrivers[] = "/usr/lib/startup/drivers";
constexpr char kGuestDependencies[] = "/var/tmp/dependencies";
constexpr size_t kMaxPhases = 10;
constexpr size_t kMaxDebianDependencies = 100;
constexpr Millis kTimeToInstall = 20min;

Expected<jobs::Guest> StartToPrepare(const RunSetup& setup, const Launch& launch) {
  jobs::Context& context = setup.job.context;
  const sandbox::SnapshotPtr from = TRY(ResolveGuest(context, launch, setup.settings.tier));
  return jobs::StartGuest(context, from, {.clock = setup.settings.clock});
}

Expected<sandbox::SnapshotPtr> Keep(sandbox::Sandbox& guest) {
  TRY(sandbox::FlushDisk(guest, 5min));
  return guest.Capture();
}

}  // namespace

bool HasPhases(const Identity& identity) {
  using enum SampleType;
  return (identity.type >= kNpm && identity.type <= kContainerImage) || identity.type == kDesktop ||
         identity.type == kOffice || identity.language == "php";
}

Expected<Plan> PreparePhases(const RunSetup& setup, sandbox::SnapshotPtr& guest) {
  const Sample& sample = setup.sample;
  const bool is_image = sample.identity.type == SampleType::kContainerImage;
  Launch launch = Launch::Plan(sample, setup.settings);
  launch.command.user = is_image ? "root" : templates::kGuestUser;
  const jobs::Guest box = TRY(StartToPrepare(setup, launch));
  setup.job.context.progress("putting it in place");
  TRY(launch.Prepare(*box, sample));
  TRY(templates::CopyIn(*box, Libexec("drivers"), kDrivers));
  if (is_image) {
    TRY(templates::CopyIn(*box, Libexec("template-tools/unpack_archive.py"),
                          Cat(kDrivers, "/unpack_archive.py")));
  }
  if (Exists(sample.dependencies))
    TRY(templates::CopyIn(*box, sample.dependencies, kGuestDependencies));
  // Without -s, Python would run the .pth files of a package that it has just put in place.
  const std::optional<std::string> text = TRY(
      RunLabScript(setup.job.context, *box,
                   {.argv = {"python3", "-sB", Cat(kDrivers, "/prepare.py"),
                             codec::WordFor(sample.identity.type), launch.path},
                    .env = {"MARKED_COMMAND=" + protocol::MarkedCommand(protocol::kCommandMark)},
                    .user = launch.command.user}));
  if (!text) return Plan{.not_run = {{sample.name, "the job was finished on request"}}};
  Expected<Plan> plan = codec::Decode<Plan>(*text, "the plan");
  if (!plan) return Fail(Fault::kLab, plan.error().message);
  const auto is_odd = [](const Phase& phase) {
    static const RE2 kName("[a-z0-9 ]{1,20}");
    return phase.argv.empty() || !RE2::FullMatch(phase.name, kName);
  };
  if (plan->phases.size() > kMaxPhases || std::ranges::any_of(plan->phases, is_odd)) {
    return Plan{.not_run = {{sample.name, Cat("it has an empty command, or over ", kMaxPhases)}}};
  }
  guest = TRY(Keep(*box));
  return plan;
}

Expected<sandbox::SnapshotPtr> PrepareCLibrary(const RunSetup& setup) {
  const Identity& identity = setup.sample.identity;
  const std::string target = identity.arch == "ppc" ? "powerpc" : identity.arch;
  if ((!NeedsUclibc(identity) && !NeedsMusl(identity)) ||
      !behaviour::IsOneOf(target,
                          {"mips", "mipsel", "arm", "aarch64", "powerpc", "x86", "x86_64"})) {
    return nullptr;
  }
  const jobs::Context& context = setup.job.context;
  const Path part = TRY(FetchPart(NeedsMusl(identity) ? jobs::Part::kMusl : jobs::Part::kUclibc,
                                  target, context.progress));
  const jobs::Guest box = TRY(StartToPrepare(setup, Launch::Plan(setup.sample, setup.settings)));
  TRY(templates::CopyIn(*box, part / "lib.tar", "/run/lib.tar"));
  // These loaders look in /lib, and glibc's looks in a folder below it first.
  TRY(RunLabScript(
      context, *box,
      sandbox::Shell("tar -xf /run/lib.tar -C /usr/lib --no-overwrite-dir && rm /run/lib.tar",
                     kTimeForLabScript)));
  return Keep(*box);
}

Expected<sandbox::SnapshotPtr> PrepareDependencies(const RunSetup& setup) {
  const jobs::Context& context = setup.job.context;
  const jobs::Guest box = TRY(StartToPrepare(setup, Launch::Plan(setup.sample, setup.settings)));
  constexpr char kFolder[] = "/var/tmp/depends";
  TRY(templates::CopyIn(*box, Libexec("drivers/depends.py"), Cat(kFolder, "/depends.py")));
  TRY(templates::CopyIn(*box, setup.sample.path, Cat(kFolder, "/a.deb")));
  const std::optional<std::string> text =
      TRY(RunLabScript(context, *box,
                       {.argv = {"python3", "-IS", "depends.py", "a.deb"},
                        .user = templates::kGuestUser,
                        .cwd = kFolder}));
  if (!text || Trim(*text).empty()) return nullptr;
  std::vector<std::string> names = Split(Trim(*text), '\n');
  const auto is_name = [](const std::string& name) {
    static const RE2 kName("[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+]");
    return RE2::FullMatch(name, kName);
  };
  if (names.size() > kMaxDebianDependencies || !std::ranges::all_of(names, is_name)) {
    return Fail(Fault::kBadInput, "it has a malformed one, or over ", kMaxDebianDependencies);
  }
  TRY(sandbox::RemovePath(*box, kFolder));
  context.progress("installing " + Join(names, ", "));
  TRY(templates::InstallPackages(*box, names, Join(names, ", "), kTimeToInstall,
                                 context.watcher()));
  return Keep(*box);
}

}  // namespace blastcell::detonate
