#include "jobs/triage/downloads.h"

#include "base/hash.h"
#include "base/relative_name.h"
#include "base/text.h"
#include "codec/codec.h"
#include "jobs/triage/label.h"

namespace blastcell::triage {

std::string DownloadRequest::Key() const { return Sha256(codec::Encode(*this)); }

std::vector<DownloadedFile> Downloads::AllFiles() const {
  std::vector<DownloadedFile> all = common;
  all.insert(all.end(), required.begin(), required.end());
  for (const Release& release : releases)
    all.insert(all.end(), release.files.begin(), release.files.end());
  return all;
}

Expected<std::optional<Downloads>> ReadDownloads(const Path& folder,
                                                 const DownloadRequest& request) {
  if (!Exists(folder / kDownloadsIndex)) return std::nullopt;
  const std::string text = TRY(ReadFile(folder / kDownloadsIndex));
  Downloads downloads = TRY(codec::Decode<Downloads>(text, kDownloadsIndex));
  if (downloads.key != request.Key()) return std::nullopt;
  for (const DownloadedFile& file : downloads.AllFiles()) {
    TRY(CheckRelativeName(file.name));
    if (!IsLabel(file.sha256, 64, "") || !Exists(folder / file.InputName()))
      return Fail(Fault::kBadInput, Printable(file.InputName()), " is missing");
  }
  return downloads;
}

}  // namespace blastcell::triage
