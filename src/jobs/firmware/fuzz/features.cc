#include "jobs/firmware/fuzz/features.h"

#include <algorithm>

#include "base/text.h"

namespace blastcell::firmware {

Features FeaturesOf(std::string_view counters) {
  constexpr size_t kStride = 64;  // Few are not zero.
  Features features;
  for (size_t first = 0; first < counters.size(); first += kStride) {
    const std::string_view some = counters.substr(first, kStride);
    if (IsZero(some)) continue;
    auto feature = static_cast<uint32_t>(first * kFeaturesOfABlock);
    for (const unsigned char count : some) {
      for (uint32_t n = 0; count >> 2 * n != 0; ++n) features.push_back(feature + n);
      feature += kFeaturesOfABlock;
    }
  }
  return features;
}

bool FeatureSet::HasAll(const Features& features) const {
  return std::ranges::all_of(features,
                             [&](uint32_t one) { return states_[one] >= State::kUnstable; });
}

// One that has twice failed to come again is no longer worth a second run.
bool FeatureSet::Add(const Features& first, const Features& second) {
  bool grew = false;
  for (const uint32_t feature : first) {
    State& state = states_[feature];
    if (state >= State::kUnstable) continue;
    if (!std::ranges::binary_search(second, feature)) {
      state = state == State::kUnseen ? State::kDoubtful : State::kUnstable;
      continue;
    }
    state = State::kStable;
    grew = true;
    if (feature % kFeaturesOfABlock == 0) ++blocks_;
  }
  return grew;
}

Features FeatureSet::StablePartOf(Features features) const {
  std::erase_if(features, [&](uint32_t one) { return states_[one] != State::kStable; });
  return features;
}

}  // namespace blastcell::firmware
