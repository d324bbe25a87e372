#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "behaviour/changes.h"
#include "model/flow.h"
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
  bool routine = false;  // A usual part of installing a package.

  [[nodiscard]] std::string_view Value(std::string_view field) const;  // The first, or "".
};
using FactHandler = std::function<void(const Fact&)>;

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
  std::span<const model::Flow> flows;
  bool silent = false;  // It printed nothing, changed no file and contacted no host.
};

void ForEachFact(const Observations& seen, const FactHandler& handle);

}  // namespace blastcell::behaviour
