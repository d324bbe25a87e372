#include "jobs/tlsh_distance.h"

#include <tlsh.h>

#include <algorithm>
#include <list>
#include <memory>

namespace blastcell::jobs {
namespace {

// The library knows no "T1" before the digits.
bool Parse(const std::string& hash, Tlsh& into) {
  return hash.size() == 2 + TLSH_STRING_LEN && into.fromTlshStr(hash.c_str() + 2) == 0;
}

}  // namespace

store::Index::Distance TlshDistanceTo(const std::set<std::string>& hashes) {
  const auto own = std::make_shared<std::list<Tlsh>>();
  for (const std::string& hash : hashes) {
    if (!Parse(hash, own->emplace_back())) own->pop_back();
  }
  return [own](const std::string& hash) -> std::optional<int> {
    Tlsh other;
    if (!Parse(hash, other)) return std::nullopt;
    int least = kMaxTlshDistance + 1;
    for (const Tlsh& one : *own) least = std::min(least, one.totalDiff(&other));
    return least <= kMaxTlshDistance ? std::optional(least) : std::nullopt;
  };
}

}  // namespace blastcell::jobs
