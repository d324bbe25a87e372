#include "fetch/targets.h"

#include <sysexits.h>

#include "base/text.h"
#include "codec/codec.h"
#include "fetch/tool.h"
#include "jobs/triage/judge/version_names.h"

namespace blastcell::fetch {
namespace {

using triage::DownloadRequest;
using triage::Downloads;

// A registry may be private, and the rest of the cache is not.
Path TargetsCache() { return CacheFolder() / "targets"; }

// `action` is "list" or "fetch". The answer to the first has only the releases' names.
Expected<Downloads> AskRegistries(const TargetFetcher& fetcher, const std::string& action,
                                  const DownloadRequest& request, const std::string& where) {
  const Path& scratch = fetcher.scratch;
  TRY(WriteFile(scratch / "request", codec::Encode(request)));
  const ToolResult done =
      TRY(RunToolForStatus(Tool("targets.py", {action, TargetsCache(), fetcher.folder, scratch}),
                           fetcher.deadline, fetcher.progress));
  if (done.status == 0)
    return codec::Decode<Downloads>(TRY(ReadFile(scratch / "answer")), "downloads");
  const std::string why = Printable(ReadFile(scratch / "error").value_or(done.LastLines()));
  return Fail(done.status == EX_DATAERR ? Fault::kBadInput : Fault::kLab, where, ": ", why);
}

std::vector<std::string> NamesOf(const Downloads& listed) {
  std::vector<std::string> names;
  names.reserve(listed.releases.size());
  for (const triage::Release& release : listed.releases) names.push_back(release.version);
  return names;
}

}  // namespace

Expected<Downloads> TargetFetcher::Fetch(const triage::Source& source,
                                         const std::string& file) const {
  DownloadRequest request = source.request;
  const Downloads listed = source.HasRanges()
                               ? TRY(AskRegistries(*this, "list", request, source.versions_where))
                               : Downloads();
  if (!source.IsCommitRange()) request.versions = TRY(source.ChooseVersions(NamesOf(listed)));
  Downloads downloads = TRY(AskRegistries(*this, "fetch", request, file));
  downloads.key = source.request.Key();
  downloads.notes.insert(downloads.notes.end(), listed.notes.begin(), listed.notes.end());
  return downloads;
}

Expected<std::vector<std::string>> TargetFetcher::ListReleases(const std::string& purl) const {
  const DownloadRequest request{.kind = triage::SourceKind::kPackage, .purl = purl};
  std::vector<std::string> names = NamesOf(TRY(AskRegistries(*this, "list", request, purl)));
  triage::SortVersions(names, purl);
  return names;
}

Path CachedPath(const triage::DownloadedFile& file) {
  return TargetsCache() / "files" / file.sha256;
}

}  // namespace blastcell::fetch
