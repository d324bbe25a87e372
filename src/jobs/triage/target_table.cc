#include "jobs/triage/target_table.h"

#include "base/text.h"
#include "jobs/triage/target_steps.h"

namespace blastcell::triage {
namespace {

using templates::Fields;
using templates::Mistake;
using templates::Node;

// An image's service runs as the image says: by its entry point, as its user and in its folder.
void RunAsImage(VersionSpec& made) {
  templates::Recipe& target = made.target;
  if (!target.is_image || !target.into.empty()) return;
  made.runs_entry_point = !target.start;
  if (target.start) {
    target.start.text =
        Cat(templates::kImageFolder, "/enter sh -c ", ShellQuote(target.start.text));
    return;
  }
  target.start = {Cat(templates::kImageFolder, "/start"), target.archive.where};
  if (!target.ready) target.ready = {Cat(templates::kImageFolder, "/ready"), target.archive.where};
}

// Puts the packages that all versions have in a step of their own, and reads the version from a
// pinned package or kernel if the file does not say how.
void SplitPackages(const Node& unfilled, const Source& source, VersionSpec& made) {
  templates::Recipe& target = made.target;
  Fields raw(unfilled);
  const std::vector<Line> written = raw.Texts("packages");
  std::vector<Line> common, own;
  for (size_t i = 0; i < written.size(); ++i) {
    const Line& package = target.packages[0][i];
    (written[i].text.find(kVersionMark) == std::string::npos ? common : own).push_back(package);
  }
  if (!target.version && !target.HasKernelFile() &&
      raw.Text("kernel").text.find(kVersionMark) != std::string::npos) {
    target.version = {"uname -r", target.kernel.where};
  }
  if (source.IsPackageOf("deb")) {
    const std::string name = Lower(Path(source.request.purl).filename().native());
    own.push_back({Cat(ReplaceAll(name, "%2b", "+"), '=', made.version), source.where});
  }
  for (const Line& package : own) {
    if (target.version || !package.text.ends_with('=' + made.version)) continue;
    target.version = {"dpkg-query -W -f '${Version}' " + Split(package.text, '=')[0],
                      package.where};
  }
  const bool has_other = !target.copies.empty() || source.request.kind != SourceKind::kFile;
  for (const Line& package : own.empty() && !has_other ? common : own) {
    made.own_packages.push_back(Split(package.text, '=')[0]);
  }
  target.packages = {common, own};
  std::erase_if(target.packages, [](const auto& group) { return group.empty(); });
}

}  // namespace

Status ParseTarget(const Node& table, const Node& unfilled, const Spec& spec, VersionSpec& made) {
  const Source& source = spec.source;
  Node rest = table;
  if (source.request.kind == SourceKind::kImage) {
    std::erase_if(rest.children, [](const Node& key) { return Lower(key.key) == "image"; });
  }
  Fields fields(rest);
  for (const char* key : {"git", "dockerfile", "compose"}) fields.Text(key);  // See FindSource.
  fields.Flag("install", false);
  templates::Recipe& target = made.target;
  target = TRY(templates::ParseUnnamedRecipe(fields, table.where));
  target.name = Cat(spec.id, "@", made.version);
  target.folder = spec.folder;
  if (target.archive && Lower(Path(target.archive.text).filename().native()).find("dockerfile") !=
                            std::string::npos) {
    return Mistake(target.archive.where, "is a Dockerfile; give it as `dockerfile`");
  }
  if (target.archive && target.into.empty() && source.request.kind != SourceKind::kFile) {
    return Mistake(target.archive.where, "the lab installs nothing on another root");
  }
  SplitPackages(unfilled, source, made);
  RunAsImage(made);
  if (spec.peer.empty()) TRY(AddRequirements(spec, target));
  AddRelease(spec, made);
  return {};
}

}  // namespace blastcell::triage
