#pragma once
#include <optional>
#include <string>
#include <vector>

#include "engine/network/internet.h"
#include "engine/templates/recipe.h"
#include "jobs/triage/judge/reach.h"
#include "jobs/triage/source.h"

// A triage file (docs/triage.md), checked.
namespace blastcell::triage {

using templates::Line;

inline constexpr char kPatchedSuffix[] = "+patch";  // Of a version's name.

// What the file says once `{version}` and `{poc}` are filled in.
struct VersionSpec {
  std::string version;
  templates::Recipe target;
  Line build;
  Line command;
  std::vector<std::string> answers;  // The lines of its standard input.
  Line health;
  Oracle oracle;
  std::optional<network::Callback> callback;  // The listener for the oracle's.
  std::string oracle_command_where;           // Its place in the file.
  std::vector<std::string> collect;           // Guest files and folders to add to the evidence.
  // How the target is taken away, to see whether the PoC needs it: by this command, or else by
  // stopping its services and removing its copies and these packages.
  bool try_absent = true;
  Line absent;
  std::vector<std::string> own_packages;
  bool runs_entry_point = false;  // Its `start` is an image's, which may turn out to be no service.
  std::optional<Release> release;  // If the lab has downloaded it.
  std::string go_module;           // If that is one.
};

struct Spec {
  std::string id;
  std::string cve;
  std::string purl;  // Without a version.
  Line poc;
  bool has_inline_poc = false;                        // `poc` is a curl line, and no path.
  Line edited;                                        // What to run in place of `poc`.
  std::vector<std::pair<std::string, Line>> replace;  // In the PoC's files.
  int64_t attempts = 0;
  int64_t parallel = 0;  // 0: by the host's cores.
  Millis timeout{};
  std::optional<Millis> settle;  // How long after the PoC a hit may still come.
  Millis keep{};                 // The first hit's snapshot.
  std::string user;
  std::string peer;  // The template of the PoC's own VM, if it has one.
  bool restart = false;
  bool strace = false;
  bool trace = true;
  bool bisect = false;
  Path folder;
  Source source;
  Downloads downloads;
  std::vector<std::string> target_keys;  // [target] as it is written, a line for each key.
  std::vector<VersionSpec> versions;     // Oldest first.

  [[nodiscard]] std::vector<Line> Files() const;  // Every path that it names, as written.
  [[nodiscard]] bool HasContainers() const {
    return HasOneContainer() || source.request.kind == SourceKind::kCompose;
  }
  [[nodiscard]] bool HasOneContainer() const {
    return source.request.kind == SourceKind::kImage ||
           source.request.kind == SourceKind::kDockerfile;
  }
};

// `folder` holds the files (engine/templates/inputs.h). If the source NeedsDownloads, the versions
// are those of `downloads`.
Expected<Spec> ParseSpec(const templates::Node& document, const Path& folder, Source source,
                         Downloads downloads);
// With the downloads that are in `folder`.
Expected<Spec> ParseSpec(const templates::Node& document, const Path& folder);

// A commented file to start from.
std::string_view StarterFile();

}  // namespace blastcell::triage
