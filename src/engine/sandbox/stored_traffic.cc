#include "engine/sandbox/stored_traffic.h"

#include "base/hash.h"
#include "codec/codec.h"

namespace blastcell::sandbox {
namespace {

constexpr char kReport[] = "network.json";

}  // namespace

void StoredTraffic::Sweep(const Path& home, const std::function<bool(const std::string&)>& exists) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(home / "traffic", error)) {
    const std::string name = entry.path().filename();
    if (IsId("sbx", name) && !exists(name)) RemoveTree(entry.path());
  }
}

int64_t StoredTraffic::Count() const {
  int64_t count = 0;
  while (Exists(FolderOf(count + 1))) ++count;
  return count;
}

Status StoredTraffic::Add(network::Link& link) const {
  TRY(MakeFolders(root_));
  TempFolder draft = TRY(TempFolder::Create(root_));
  TRY(WriteFile(draft.path() / kReport, codec::Encode(link.Report())));
  TRY(link.SaveEvidence(draft.path()));
  TRY(SyncTree(draft.path()));
  return draft.MoveTo(FolderOf(Count() + 1));
}

Expected<std::vector<model::Traffic>> StoredTraffic::Reports() const {
  std::vector<model::Traffic> reports;
  for (int64_t stretch = 1; Exists(FolderOf(stretch)); ++stretch) {
    const std::string text = TRY(ReadFile(FolderOf(stretch) / kReport, SIZE_MAX));
    model::Traffic report = TRY(codec::Decode<model::Traffic>(text, "the stored traffic"));
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace blastcell::sandbox
