#include "jobs/triage/target_steps.h"

#include "base/install.h"
#include "base/text.h"
#include "engine/templates/built_in.h"

namespace blastcell::triage {
namespace {

using templates::Recipe;
using templates::ToolStep;

constexpr char kCheckout[] = "/opt/target";  // Also a Dockerfile's or compose file's folder.
constexpr char kImageLayer[] = "/var/triage/layer";
constexpr char kInContainer[] = "/var/triage/container-root";

// Runs guest/triage/tools/install.py with these words, on these downloads.
ToolStep Installer(const Spec& spec, std::string label, const std::vector<std::string>& words,
                   const std::vector<DownloadedFile>& files, const std::string& where) {
  ToolStep step{.label = std::move(label),
                .files = {{Libexec("triage/tools"), "/var/triage/tools"}},
                .command = {"/usr/bin/python3 -BE /var/triage/tools/install.py", where}};
  for (const std::string& word : words) step.command.text += ' ' + ShellQuote(word);
  for (const DownloadedFile& file : files) {
    step.files.emplace_back(spec.folder / file.InputName(), "/var/triage/downloads/" + file.name);
  }
  return step;
}

void AddPackageGroup(Recipe& machine, const std::vector<std::string>& names,
                     const std::string& where) {
  std::vector<Line> group;
  group.reserve(names.size());
  for (const std::string& name : names) group.push_back({name, where});
  if (!group.empty()) machine.packages.insert(machine.packages.begin(), std::move(group));
}

// Compilers and runtimes need more than `base` has.
void MakeRoom(Recipe& machine) {
  if (machine.parent.text != templates::kBase) return;
  if (machine.memory_mb == 0) machine.memory_mb = 2 << 10;
  if (machine.disk_mb == 0) machine.disk_mb = 8 << 10;
}

void AddPackage(const Spec& spec, VersionSpec& version) {
  const Source& source = spec.source;
  Recipe& target = version.target;
  const std::string& purl = source.request.purl;
  const std::string type = purl.substr(4, purl.find('/') - 4);
  const std::string name = ReplaceAll(purl.substr(purl.find('/') + 1), "%40", "@");
  if (!spec.downloads.common.empty() || type == "golang") {
    target.before_copies.push_back(
        Installer(spec, "setting up the compiler", {"go"}, spec.downloads.common, source.where));
  }
  target.before_copies.push_back(Installer(spec, Cat("installing ", name, ' ', version.version),
                                           {"target", type, name}, version.release->files,
                                           source.where));
  if (type == "maven")
    target.env.insert(target.env.begin(), "CLASSPATH=.:/opt/dependencies/*:/opt/target/*");
  if (type == "golang") {
    version.go_module = name;
    target.env.insert(target.env.begin(), "GOENV=/opt/go/env");
    target.env.insert(target.env.begin(), "GOWORK=/opt/go/go.work");
  }
  // A `setup` could replace it.
  if (!target.version && !target.setup.empty() && (type == "pypi" || type == "npm")) {
    target.version = {
        Cat("/usr/bin/python3 -B /var/triage/tools/install.py version ", type, ' ', name),
        source.where};
  }
}

void AddCommit(const Spec& spec, VersionSpec& version) {
  Recipe& target = version.target;
  const std::string& where = spec.source.where;
  target.before_copies.push_back(
      Installer(spec, "copying the repository", {"repository"}, spec.downloads.common, where));
  target.before_copies.push_back({.label = "checking out " + version.version,
                                  .command = {Cat("git -C ", kCheckout, " checkout -q --detach ",
                                                  ShellQuote(version.release->origin.name)),
                                              where}});
  for (Line& line : target.setup) line.text.insert(0, Cat("cd ", kCheckout, "; "));
  if (target.start) target.start.text.insert(0, Cat("cd ", kCheckout, "; "));
}

// With one container, the keys that set a machine up apply to it.
void MoveIntoContainer(VersionSpec& version) {
  Recipe& target = version.target;
  for (templates::Copy& copy : target.copies) copy.target.insert(0, kImageLayer);
  for (Line& line : target.setup)
    line.text = Cat(kContainersTool, " setup ", ShellQuote(line.text));
  for (std::string& path : version.collect) path.insert(0, kInContainer);
  if (target.version)
    target.version.text = Cat(kEnterContainer, " 0 0 / ", ShellQuote(target.version.text));
}

void AddContainers(const Spec& spec, VersionSpec& version) {
  const Source& source = spec.source;
  Recipe& target = version.target;
  if (target.parent.text == templates::kBase) target.parent.text = "containers";
  const auto tool = [&](std::string label, const std::string& words) {
    return ToolStep{.label = std::move(label),
                    .files = {{Libexec("triage/containers.py"), "/var/triage/containers.py"}},
                    .command = {Cat(kContainersTool, ' ', words), source.where}};
  };
  for (const DownloadedFile& file : version.release->files) {
    ToolStep step = tool("loading " + file.name, "load " + ShellQuote(file.name));
    step.files.emplace_back(spec.folder / file.InputName(), "/var/triage/download");
    target.before_copies.push_back(std::move(step));
  }
  std::string words = Cat("build ", codec::WordFor(source.request.kind), ' ',
                          ShellQuote(version.release->origin.name), ' ', version.version);
  for (const std::string& entry : std::exchange(target.env, {})) {
    words += ' ' + ShellQuote(entry);
    version.release->identity += entry;
  }
  target.before_setup.push_back(tool("building the containers", words));
  target.before_setup.back().is_setup = true;
  if (source.request.kind != SourceKind::kCompose) MoveIntoContainer(version);
  version.runs_entry_point = true;
  target.start = {Cat("rm -f /run/containers.json; ", kContainersTool, " start ",
                      target.ready ? "asked " : "ports ", ShellQuote(target.start.text)),
                  target.start ? target.start.where : source.where};
  const std::string started = Cat(kContainersTool, " ready");
  target.ready = target.ready
                     ? Line{Cat(started, " || exit; ", target.ready.text), target.ready.where}
                     : Line{started, source.where};
  target.warmup.push_back({Cat(kContainersTool, " freeze"), source.where});
}

}  // namespace

void AddRelease(const Spec& spec, VersionSpec& version) {
  const SourceKind kind = spec.source.request.kind;
  if (kind == SourceKind::kFile || spec.source.IsPackageOf("deb")) return;
  AddPackageGroup(version.target, spec.downloads.packages, spec.source.where);
  if (spec.HasContainers()) return AddContainers(spec, version);
  MakeRoom(version.target);
  kind == SourceKind::kGit ? AddCommit(spec, version) : AddPackage(spec, version);
}

Status AddRequirements(const Spec& spec, Recipe& machine) {
  const std::string& where = spec.source.requires_where;
  if (where.empty()) return {};
  if (machine.archive && machine.into.empty()) {
    return templates::Mistake(where, "cannot go on another root; set peer = true");
  }
  AddPackageGroup(machine, spec.source.required_packages, where);
  AddPackageGroup(machine, spec.downloads.required_packages, where);
  if (spec.downloads.required.empty()) return {};
  if (!spec.HasContainers() || !spec.peer.empty()) MakeRoom(machine);
  // Without a service, the target may be a library in the PoC's own process, and must win there.
  machine.before_copies.push_back(Installer(spec, "installing what the PoC requires",
                                            {"requires", machine.start ? "first" : "last"},
                                            spec.downloads.required, where));
  return {};
}

Expected<VersionSpec> Patched(const Spec& spec, VersionSpec version, const Path& patch) {
  Recipe& target = version.target;
  const SourceKind kind = spec.source.request.kind;
  std::vector<std::string> words = {"patch"};
  if (kind == SourceKind::kGit || kind == SourceKind::kDockerfile || kind == SourceKind::kCompose) {
    words.emplace_back(kCheckout);
  }
  if (!target.into.empty()) words.push_back(target.into);
  for (const templates::Copy& copy : target.copies) words.push_back(copy.target);
  const bool has_source = words.size() > 1 || spec.source.IsPackageOf("pypi") ||
                          spec.source.IsPackageOf("npm") || spec.source.IsPackageOf("golang");
  if (!has_source || (target.archive && target.into.empty())) {
    return Fail(Fault::kBadInput,
                "a patch needs a target with its source: `git`, `copy`, `dockerfile`, `compose`, "
                "or a package of PyPI, npm or Go");
  }
  ToolStep step = Installer(spec, "applying the patch", words, {}, "the patch");
  step.packages = {"patch", "python3-unidiff"};
  step.files.emplace_back(patch, "/var/triage/downloads/patch");
  target.before_setup.insert(target.before_setup.begin(), std::move(step));
  version.version += kPatchedSuffix;
  target.name += kPatchedSuffix;
  target.version = {};
  return version;
}

}  // namespace blastcell::triage
