#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "protocol/coverage.h"

namespace blastcell::firmware {

// A feature says that a block of code ran at least 1, 4, 16 or 64 times. A list of them is sorted.
using Features = std::vector<uint32_t>;
inline constexpr uint32_t kFeaturesOfABlock = 4;
inline constexpr uint32_t kFeatures = coverage::kCounters * kFeaturesOfABlock;

Features FeaturesOf(std::string_view counters);

// What the corpus has reached. Other processes and timers of a device run too, so a feature counts
// only once two runs of an input have shown it.
class FeatureSet {
 public:
  [[nodiscard]] bool HasAll(const Features& features) const;  // If so, no second run is needed.
  // Returns whether both runs have a feature that is new.
  bool Add(const Features& first, const Features& second);
  [[nodiscard]] Features StablePartOf(Features features) const;
  [[nodiscard]] uint64_t blocks() const { return blocks_; }

 private:
  enum class State : uint8_t { kUnseen, kDoubtful, kUnstable, kStable };
  std::vector<State> states_ = std::vector<State>(kFeatures);
  uint64_t blocks_ = 0;
};

}  // namespace blastcell::firmware
