#include "jobs/detonate/decoy_search.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "jobs/detonate/judge/payloads.h"

namespace blastcell::detonate {

Expected<SearchResult> DecoySearch::Search(const Expected<Fd>& file, std::string_view how) {
  if (!file) return Failure(file.error());
  if (!helper_) {
    std::string marks;
    for (const Decoy& decoy : decoys_) marks += decoy.mark + '\n';
    helper_.emplace(TRY(Helper::Start("scan", "search")));
    TRY(helper_->Ask(wire::Encode(ScanRequest{marks}), {}));
    TRY(helper_->Finish());
  }
  lseek(file->get(), 0, SEEK_SET);
  TRY(helper_->Ask(wire::Encode(ScanRequest{std::string(how)}), std::array{file->get()}));
  const std::optional<SearchResult> result = TRY(helper_->Next<SearchResult>());
  TRY(helper_->Finish());
  const auto is_known = [&](const SearchHit& hit) { return hit.text < decoys_.size(); };
  if (!result || !std::ranges::all_of(result->hits, is_known)) {
    return Fail(Fault::kLab, "a jailed helper's message is malformed");
  }
  cut_ = cut_ || result->cut;
  return *result;
}

Expected<std::vector<Sent>> DecoySearch::InTraffic(const model::Traffic& traffic) {
  std::vector<Sent> all;
  for (const Payload& payload : PayloadsOf(traffic)) {
    const SearchResult result =
        TRY(Search(payload.body.empty() ? MemoryFile(payload.text)
                                        : OpenFile(evidence_ / payload.body, O_RDONLY),
                   ""));
    Sent& sent = all.emplace_back(Sent{payload.host, payload.service, {}, result.unreadable_bytes});
    for (const SearchHit& hit : result.hits) {
      Sighting& sighting = sent.sightings.emplace_back(Sighting{hit.text});
      for (const std::string& name : hit.encodings) sighting.encodings.push_back(Printable(name));
    }
  }
  return all;
}

Status DecoySearch::AddFlows(const behaviour::Activity& activity, Report& report) {
  report.flows.emplace();
  report.flows = FindFlows(decoys_, TRY(InTraffic(report.traffic())), activity, report.traffic());
  if (report.flows->size() == kMaxFlows) {
    report.AddNote(Cat("only the first ", kMaxFlows, " flows are listed"));
  }
  return cut_ ? Fail(Fault::kLab, "it is more than the lab searches") : Status();
}

Status DecoySearch::AddLosses(behaviour::Changes& changes, bool disk_is_current) {
  if (!AnyWasReplaced(decoys_, changes)) return {};
  cut_ = false;
  std::set<size_t> found;
  for (const auto& [path, file] : changes.files) {
    if (!file.content || file.change == model::ChangeKind::kDeleted) continue;
    const SearchResult result =
        TRY(Search(OpenFile(evidence_ / file.content->name, O_RDONLY), kUnpackOnly));
    for (const SearchHit& hit : result.hits) found.insert(hit.text);
  }
  // What was not searched may be where the content went.
  const bool searched_all = disk_is_current && changes.unkept == 0 && !cut_;
  if (!MarkLosses(decoys_, found, searched_all, changes)) {
    return Fail(Fault::kLab, "not all changed files could be searched");
  }
  return {};
}

}  // namespace blastcell::detonate
