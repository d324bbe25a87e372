#include "engine/templates/plan.h"

#include <algorithm>

#include "base/text.h"
#include "base/wire.h"
#include "engine/templates/base.h"
#include "engine/templates/downloads.h"
#include "engine/templates/inputs.h"
#include "engine/templates/machine.h"
#include "engine/templates/packages.h"
#include "engine/templates/trust.h"
#include "protocol/frames.h"

namespace blastcell::templates {
namespace {

using sandbox::Sandbox;

// An unambiguous key.
std::string KeyOf(const std::vector<std::string>& parts) {
  std::string key;
  for (const std::string& part : parts) key += Cat(part.size(), ":", part);
  return key;
}

std::string Brief(std::string_view command) {
  command = Trim(command);
  const std::string_view first = command.substr(0, std::min<size_t>(command.find('\n'), 70));
  return Cat(Printable(first), first.size() < command.size() ? " ..." : "");
}

Status Age(Sandbox& guest, Millis uptime) {
  const protocol::Number number{static_cast<uint64_t>(uptime.count())};
  sandbox::Stream request = TRY(guest.Open(protocol::kAge, wire::Encode(number)));
  const auto answer = request.Read(After(10min));
  return answer ? Status() : Within("cannot give the guest its `uptime`", answer.error());
}

class Planner {
 public:
  Planner(const BuildContext& context, const Recipe& recipe, const Watcher& watcher)
      : context_(context), recipe_(recipe), watcher_(watcher) {}

  Status AddMachine(const sandbox::Snapshot& parent);
  Status AddArchive();
  void AddPackages(const std::vector<Line>& packages);
  Status AddCopy(const Copy& copy);
  Status AddTool(const ToolStep& tool);
  void AddSetup(const Line& command);
  void AddService();

  std::vector<Step> steps;

 private:
  // A step that does `work` in a restore of the stage before.
  void AddInGuest(std::string label, std::string key, std::function<Status(Sandbox&, Stage&)> work,
                  std::vector<std::string> allow = {}, std::vector<std::string> env = {});
  [[nodiscard]] Expected<std::string> HashOf(const Line& file) const {
    return FindInput(recipe_.folder, file).and_then(HashTree);
  }

  const BuildContext& context_;
  const Recipe& recipe_;
  const Watcher& watcher_;
};

void Planner::AddInGuest(std::string label, std::string key,
                         std::function<Status(Sandbox&, Stage&)> work,
                         std::vector<std::string> allow, std::vector<std::string> env) {
  auto run = [&lab = context_.lab, &watcher = watcher_, work = std::move(work),
              allow = std::move(allow), env = std::move(env)](Stage& stage) -> Expected<Draft> {
    sandbox::Options options = BuildOptions(watcher);
    options.network.allow = allow;
    sandbox::ScopedSandbox guest = TRY(Restore(lab, stage, std::move(options)));
    TRY(work(*guest, stage));
    return Draft{std::move(guest), env};
  };
  steps.push_back({std::move(label), std::move(key), std::move(run)});
}

Status Planner::AddMachine(const sandbox::Snapshot& parent) {
  const vmm::Machine& machine = parent.lineage.machine;
  const uint32_t cpus = recipe_.cpus != 0 ? recipe_.cpus : machine.cpus;
  const uint32_t memory_mb = recipe_.memory_mb != 0 ? recipe_.memory_mb : machine.memory_mb;
  const uint64_t disk = std::max(recipe_.disk_mb << 20, parent.disk.size());
  const std::string board = recipe_.board == machine.board ? "" : recipe_.board;
  if (!recipe_.kernel && board.empty() && cpus == machine.cpus && memory_mb == machine.memory_mb &&
      disk == parent.disk.size()) {
    return {};
  }
  const std::string kernel =
      recipe_.HasKernelFile() ? TRY(HashOf(recipe_.kernel)) : recipe_.kernel.text;
  const std::string shape = Cat(cpus, " CPU, ", memory_mb, " MiB, a disk of ", disk >> 20, " MiB",
                                board.empty() ? "" : ", on the board ", board);
  steps.push_back({Cat("booting with ", shape, recipe_.kernel ? ", " : "", recipe_.kernel.text),
                   KeyOf({"machine", shape, kernel}),
                   [&context = context_, &recipe = recipe_, &watcher = watcher_](Stage& stage) {
                     return Refit(context, recipe, stage, watcher);
                   }});
  return {};
}

Status Planner::AddArchive() {
  const std::string hash = TRY(HashOf(recipe_.archive));
  steps.push_back({Cat("unpacking ", recipe_.archive.text),
                   KeyOf({recipe_.is_image ? "image with scripts" : "rootfs", hash, recipe_.into}),
                   [&lab = context_.lab, &recipe = recipe_, &watcher = watcher_](Stage& stage) {
                     return UnpackArchive(lab, recipe, stage, watcher);
                   }});
  return {};
}

void Planner::AddPackages(const std::vector<Line>& packages) {
  std::vector<std::string> names = TextsOf(packages);
  std::ranges::sort(names);
  const auto work = [&recipe = recipe_, &watcher = watcher_, names, where = packages[0].where](
                        Sandbox& guest, Stage& stage) -> Status {
    if (!stage.debian) return Mistake(where, "Debian 12 packages cannot go on another root");
    return InstallPackages(guest, names, where, recipe.timeout, watcher);
  };
  AddInGuest(Cat("installing ", Join(names, ", ")), KeyOf({"packages", KeyOf(names)}), work);
}

Status Planner::AddCopy(const Copy& copy) {
  const Path source = TRY(FindInput(recipe_.folder, copy.source));
  const std::string hash = TRY(HashTree(source));
  std::string target = copy.target;
  if (target.ends_with('/') && !std::filesystem::is_directory(source)) target += source.filename();
  std::string links;
  for (const auto& [name, text] : LinksWithin(recipe_.folder, copy.source)) {
    const std::string path = ShellQuote((Path(target) / name).native());
    links += Cat("rm -rf ", path, "; ln -s -- ", ShellQuote(text), ' ', path, '\n');
  }
  const auto work = [source, target, links, where = copy.source.where](Sandbox& guest,
                                                                       Stage&) -> Status {
    if (const Status copied = CopyIn(guest, source, target); !copied)
      return Within(where, copied.error());
    if (links.empty()) return {};
    const sandbox::Result made =
        TRY(sandbox::RunCommand(guest, sandbox::Shell("sh -e", 30min), 4096, links));
    return sandbox::ExitStatus(made.ending) == 0
               ? Status()
               : Mistake(where, "cannot make its links: ", LastWords(made.err));
  };
  AddInGuest(Cat("copying ", copy.source.text), KeyOf({"copy", hash + links, target}), work);
  return {};
}

Status Planner::AddTool(const ToolStep& tool) {
  std::vector<Line> packages;
  packages.reserve(tool.packages.size());
  for (const std::string& name : tool.packages) packages.push_back({name, tool.command.where});
  if (!packages.empty()) AddPackages(packages);
  const std::vector<std::string> allow = tool.is_setup ? recipe_.allow : std::vector<std::string>();
  std::vector<std::string> key = {"tool", tool.command.text, KeyOf(allow)};
  for (const auto& [source, target] : tool.files) key.push_back(TRY(HashTree(source)) + target);
  const auto work = [&recipe = recipe_, &watcher = watcher_, &tool](Sandbox& guest,
                                                                    Stage&) -> Status {
    for (const auto& [source, target] : tool.files) {
      if (const Status copied = CopyIn(guest, source, target); !copied)
        return Within(tool.command.where, copied.error());
    }
    TRY(RunLine(guest, tool.command, recipe.timeout, watcher));
    return {};
  };
  AddInGuest(tool.label, KeyOf(key), work, allow);
  return {};
}

void Planner::AddSetup(const Line& command) {
  AddInGuest(
      Cat("running ", Brief(command.text)),
      KeyOf({"setup", command.text, KeyOf(recipe_.env), KeyOf(recipe_.allow)}),
      [&recipe = recipe_, &watcher = watcher_, &command](Sandbox& guest, Stage&) -> Status {
        TRY(RunLine(guest, command, recipe.timeout, watcher, recipe.env));
        return {};
      },
      recipe_.allow);
}

void Planner::AddService() {
  std::vector<std::string> key = {"service",          recipe_.name,       KeyOf(recipe_.env),
                                  recipe_.start.text, recipe_.ready.text, recipe_.version.text};
  for (const Line& command : recipe_.warmup) key.push_back(command.text);
  if (recipe_.uptime > 0ms) key.push_back(Cat("uptime ", recipe_.uptime.count()));
  const auto work = [&recipe = recipe_, &watcher = watcher_](Sandbox& guest,
                                                             Stage& stage) -> Status {
    if (recipe.start || recipe.ready) {
      stage.services.push_back({static_cast<int>(stage.services.size()) + 1, recipe.start,
                                recipe.ready, recipe.ready_timeout});
      TRY(StartService(guest, stage.services.back(), watcher, recipe.env));
    }
    for (const Line& command : recipe.warmup) {
      TRY(RunLine(guest, command, recipe.timeout, watcher, recipe.env));
    }
    stage.version.clear();
    if (recipe.version) {
      const Line both = {"exec 2>&1; " + recipe.version.text, recipe.version.where};
      const std::string said = TRY(RunLine(guest, both, recipe.timeout, watcher, recipe.env));
      stage.version = Printable(ReplaceAll(
          ReplaceAll(ReplaceAll(Trim(said).substr(0, 200), "\r", ""), "\t", " "), "\n", " "));
    }
    return recipe.uptime > 0ms ? Age(guest, recipe.uptime) : Status();
  };
  AddInGuest(recipe_.start ? Cat("starting ", Brief(recipe_.start.text)) : "freezing", KeyOf(key),
             work, {}, recipe_.env);
}

}  // namespace

Step BaseStep(const BuildContext& context, const std::string& stamp, const Watcher& watcher) {
  return {"booting Debian and warming it up", KeyOf({"base", stamp}),
          [&context, &watcher](Stage& stage) -> Expected<Draft> {
            const Bootable base = TRY(PrepareBase(context, watcher.progress));
            Draft draft = TRY(ColdBoot(context.lab, base.lineage, base.disk, stage, watcher));
            TRY(TrustLab(context.certificate, *draft.guest, watcher));
            return draft;
          }};
}

Expected<std::vector<Step>> PlanSteps(const BuildContext& context, const Recipe& recipe,
                                      const Stage& parent, const Watcher& watcher) {
  Planner planner(context, recipe, watcher);
  TRY(planner.AddMachine(*parent.snapshot));
  // Packages go first, since they can only be on a root that the archive does not replace.
  for (const auto& group : recipe.packages) planner.AddPackages(group);
  if (recipe.archive) TRY(planner.AddArchive());
  for (const ToolStep& tool : recipe.before_copies) TRY(planner.AddTool(tool));
  for (const Copy& copy : recipe.copies) TRY(planner.AddCopy(copy));
  for (const ToolStep& tool : recipe.before_setup) TRY(planner.AddTool(tool));
  for (const Line& command : recipe.setup) planner.AddSetup(command);
  planner.AddService();
  return std::move(planner.steps);
}

Step RebootStep(sandbox::Lab& lab, const std::string& why, const Watcher& watcher) {
  return {"booting its disk afresh", "reboot", [&lab, why, &watcher](Stage& stage) {
            sandbox::Lineage lineage = stage.snapshot->lineage;
            lineage.fresh_boot = why;
            return ColdBoot(lab, lineage, stage.snapshot->disk, stage, watcher);
          }};
}

}  // namespace blastcell::templates
