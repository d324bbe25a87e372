#pragma once
#include "jobs/triage/downloads.h"
#include "jobs/triage/triage_file.h"

// Which versions a triage file means, and where they and the PoC's dependencies come from.
namespace blastcell::triage {

inline constexpr char kVersionMark[] = "{version}";
inline constexpr size_t kMaxVersions = 200;
inline constexpr size_t kMaxCommits = 5000;

struct Source {
  DownloadRequest request;
  std::string where;  // The key that names it.
  std::string versions_where;
  std::string requires_where;
  std::vector<std::string> required_packages;  // Debian's, which the server downloads.

  [[nodiscard]] bool NeedsDownloads() const;
  [[nodiscard]] bool AsksOnlyRegistries() const;  // A repository or an image may be on any host.
  [[nodiscard]] bool HasRanges() const;           // Of versions, which have to be listed first.
  [[nodiscard]] bool IsCommitRange() const;       // good..bad
  [[nodiscard]] bool IsPackageOf(std::string_view type) const;

  // Those of `listed` that are in a range, and those that the file names. Oldest first.
  [[nodiscard]] Expected<std::vector<std::string>> ChooseVersions(
      const std::vector<std::string>& listed) const;
};

// In its usual spelling. It must have no version.
Expected<std::string> ParsePurl(const templates::Line& line);

// `folder` holds the files that the document names (engine/templates/inputs.h), or is its own.
Expected<Source> FindSource(const templates::Node& document, const Path& folder);

}  // namespace blastcell::triage
