#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "behaviour/changes.h"
#include "model/traffic.h"

namespace blastcell::behaviour {

// One thing that happened, in the terms that rules use (docs/signatures.md).
struct Fact {
  std::string_view category;
  int process = 0;
  int64_t time_ms = 0;
  std::string text;  // For people.
  // A name may come more than once; a test then holds if it holds for any of the values.
  std::vector<std::pair<std::string_view, std::string>> fields;
};

using Words = std::initializer_list<std::string_view>;
bool IsOneOf(std::string_view word, Words words);

bool IsKnownCategory(std::string_view category);
bool IsKnownField(std::string_view field);

struct Observations {
  const Activity& activity;
  const Changes& changes;
  const model::Traffic& network;
  std::string sample_path;
  int64_t started_at = 0;  // The guest's wall clock, in milliseconds.
};

void ForEachFact(const Observations& seen, const std::function<void(const Fact&)>& handle);

}  // namespace blastcell::behaviour
