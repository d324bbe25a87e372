#include "jobs/triage/target_parts.h"

#include "base/hash.h"
#include "base/text.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/judge/version_names.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxListBytes = 64 << 20;

// The lines that guest/triage/watch prints.
Expected<std::vector<std::string>> Ask(sandbox::Sandbox& guest, std::vector<std::string> words) {
  words.insert(words.begin(), kWatch);
  const sandbox::Result said =
      TRY(sandbox::RunCommand(guest, {.argv = words, .timeout_ms = 600'000}, kMaxListBytes));
  if (const int status = sandbox::ExitStatus(said.ending); status != 0) {
    return Fail(Fault::kLab, "cannot survey the target (status ", status,
                "): ", templates::LastWords(said.err + said.ending.reason));
  }
  std::vector<std::string> lines = Split(said.out, '\n');
  std::erase(lines, "");
  return lines;
}

// If no package is pinned, the one that the purl names or that has this version is the target.
Expected<std::vector<std::string>> FindPackages(sandbox::Sandbox& guest,
                                                const PreparedVersion& prepared) {
  std::vector<std::string> words = prepared.version.own_packages;
  if (words.size() <= 1) return words;
  words.insert(words.begin(), "versions");
  std::vector<std::string> chosen;
  for (const std::string& line : TRY(Ask(guest, words))) {
    const std::string name = line.substr(0, line.find(' '));
    if (std::ranges::count(prepared.version.own_packages, name) > 0 &&
        (Mentions(line.substr(name.size()), prepared.version.version) ||
         prepared.sweep.spec.purl.ends_with('/' + name))) {
      chosen.push_back(name);
    }
  }
  return chosen.empty() ? prepared.version.own_packages : chosen;
}

Expected<std::vector<std::string>> CopiedFiles(const templates::Recipe& target) {
  std::vector<std::string> paths;
  for (const templates::Copy& copy : target.copies) {
    const Path source = TRY(templates::FindInput(target.folder, copy.source));
    if (!std::filesystem::is_directory(source)) {
      paths.push_back(copy.target.ends_with('/') ? copy.target + source.filename().string()
                                                 : copy.target);
    }
    for (const std::string& name : TRY(templates::ListTree(source))) {
      paths.push_back((Path(copy.target) / name).lexically_normal());
    }
  }
  return paths;
}

void AddFiles(TargetParts& parts, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    // Debian's /bin, /sbin and /lib are links, and the tracer sees where they lead.
    const bool is_merged =
        path.starts_with("/bin/") || path.starts_with("/sbin/") || path.starts_with("/lib");
    parts.files.insert(path);
    if (is_merged) parts.files.insert("/usr" + path);
  }
}

Status FindFiles(sandbox::Sandbox& guest, PreparedVersion& prepared) {
  const templates::Recipe& target = prepared.version.target;
  TargetParts& parts = prepared.parts;
  if (prepared.sweep.spec.HasContainers()) return {};
  if (prepared.HasOwnFiles()) {
    const bool is_built = prepared.sweep.spec.source.request.kind == SourceKind::kGit;
    AddFiles(parts, TRY(Ask(guest, {"own", is_built ? "made" : "listed"})));
    return {};
  }
  AddFiles(parts, TRY(CopiedFiles(target)));
  if (!target.into.empty()) AddFiles(parts, TRY(Ask(guest, {"below", target.into})));
  if (!prepared.stage.debian) return {};
  if (!prepared.packages.empty()) {
    std::vector<std::string> words = prepared.packages;
    words.insert(words.begin(), "installed");
    AddFiles(parts, TRY(Ask(guest, words)));
  }
  // What `setup` has made is not known by name, and neither is what a user's template brings.
  const bool is_parent =
      parts.files.empty() && !target.start && !templates::IsBuiltIn(target.parent.text);
  if (!target.setup.empty() || is_parent) {
    AddFiles(parts, TRY(Ask(guest, {"made", is_parent ? "with-packages" : "alone"})));
  }
  return {};
}

// `hashes` remembers those of the files.
Expected<std::string> Fingerprint(const VersionSpec& version,
                                  std::map<std::string, std::string>& hashes) {
  const templates::Recipe& target = version.target;
  Hasher hasher;
  const auto add = [&](std::string_view text) { hasher.Add(Cat(text.size(), ':', text)); };
  for (const Line& file : target.Files()) {
    std::string& hash = hashes[file.text];
    if (hash.empty())
      hash = TRY(templates::FindInput(target.folder, file).and_then(templates::HashTree));
    add(hash);
  }
  for (const templates::Copy& copy : target.copies) add(copy.target);
  for (const std::vector<Line>& group : target.packages) add(Join(templates::TextsOf(group), " "));
  for (const auto& texts : {target.env, templates::TextsOf(target.setup),
                            templates::TextsOf(target.warmup), version.answers}) {
    add(Join(texts, "\n"));
  }
  for (const Line& line : {target.parent, target.start, version.build, version.command})
    add(line.text);
  add(target.HasKernelFile() ? "" : target.kernel.text);
  add(version.release ? version.release->identity : "");
  return hasher.Finish();
}

}  // namespace

Status SurveyTarget(sandbox::Sandbox& guest, PreparedVersion& prepared) {
  const templates::Recipe& target = prepared.version.target;
  TargetParts& parts = prepared.parts;
  parts.own_service = static_cast<bool>(target.start);
  parts.everywhere = target.kernel || !prepared.stage.debian;
  if (prepared.version.runs_entry_point &&
      TRY(Ask(guest, {"running", prepared.stage.services.back().Cgroup()})).empty()) {
    prepared.stage.services.pop_back();
    parts.own_service = false;
    parts.everywhere = true;
  }
  prepared.packages = TRY(FindPackages(guest, prepared));
  if (!prepared.packages.empty() &&
      Join(templates::TextsOf(target.packages.back()), "").find('=') != std::string::npos) {
    std::vector<std::string> words = prepared.packages;
    words.insert(words.begin(), "siblings");
    prepared.packages = TRY(Ask(guest, words));
  }
  TRY(FindFiles(guest, prepared));
  if (!prepared.HasService()) return {};
  for (const std::string& line : TRY(Ask(guest, {"listening"}))) {
    if (const auto port = ParseInteger(line, 16)) {
      parts.ports.insert(static_cast<int>(*port));
    } else {
      parts.sockets.insert(line);
    }
  }
  return {};
}

Status SurveyPrograms(sandbox::Sandbox& guest, PreparedVersion& prepared) {
  const std::string& module = prepared.version.go_module;
  if (!module.empty()) AddFiles(prepared.parts, TRY(Ask(guest, {"linked", module})));
  return {};
}

Expected<std::map<std::string, std::string>> FindTwins(const Spec& spec) {
  std::map<std::string, std::string> hashes, seen, twins;
  for (const VersionSpec& each : spec.versions) {
    if (each.release && !each.release->error.empty()) continue;
    const auto [first, is_new] = seen.try_emplace(TRY(Fingerprint(each, hashes)), each.version);
    if (is_new) continue;
    twins[each.version] = first->second;
    twins.try_emplace(first->second, each.version);
  }
  return twins;
}

}  // namespace blastcell::triage
