#pragma once
#include "codec/codec.h"

// A job's options are stored as they were sent. These work on them by their kind's described type.
namespace blastcell::jobs {

// Without those that are unknown or of the wrong type. The first release stored such options, and
// they had no effect.
codec::Any UsableOptions(const codec::Any& options, const codec::Type& type);

template <typename Options>
Expected<Options> ReadStoredOptions(const codec::Any& options) {
  return codec::Decode<Options>(UsableOptions(options, codec::TypeOf<Options>()).json, "options",
                                codec::Unknown::kSkip);
}

// The usable `options`, with each member in which `after` differs from `before` set to the former.
codec::Any WithChanges(const codec::Any& options, codec::View before, codec::View after);

// The same text for any order of their members.
codec::Any WithSortedMembers(const codec::Any& options);

// Takes out the members that are marked Secret. Returns whether any of them had a value.
bool EraseSecrets(codec::Any& options, const codec::Type& type);

}  // namespace blastcell::jobs
