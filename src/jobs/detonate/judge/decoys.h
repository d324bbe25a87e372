#pragma once
#include <set>
#include <string>
#include <vector>

#include "behaviour/changes.h"
#include "model/flow.h"

namespace blastcell::detonate {

// Something in the guest that can be recognised elsewhere. A file may have several.
struct Decoy {
  model::DataKind kind = model::DataKind::kCredential;
  std::string name;  // As model::Flow::what.
  std::string mark;
  std::string host;         // The one that it is meant for, with its subdomains. May be empty.
  bool is_listing = false;  // Of a survey's facts: it tells so much that it is a survey by itself.

  [[nodiscard]] bool IsMeantFor(std::string_view destination) const;
};

inline constexpr char kDecoyList[] = "/usr/lib/startup/decoys";
inline constexpr size_t kMaxDecoyListBytes = 32 << 10;

Expected<std::vector<Decoy>> ParseDecoys(std::string_view list);
// What the usual commands say about the guest.
std::vector<Decoy> SurveyFacts(const std::string& hostname, const std::string& machine_id,
                               const std::string& mac);

// Whether the file of any decoy was removed or rewritten.
bool AnyWasReplaced(const std::vector<Decoy>& decoys, const behaviour::Changes& changes);
// Sets `lost` and `preserved`. `found` has the indexes of the marks in the changed files.
// Unless `searched_all`, nothing counts as lost, and the result is false if something may be.
bool MarkLosses(const std::vector<Decoy>& decoys, const std::set<size_t>& found, bool searched_all,
                behaviour::Changes& changes);

}  // namespace blastcell::detonate
