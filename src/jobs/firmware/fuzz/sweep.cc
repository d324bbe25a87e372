#include "jobs/firmware/fuzz/sweep.h"

#include <algorithm>

#include "jobs/firmware/fuzz/input.h"
#include "jobs/firmware/fuzz/tokens.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kSweptValues = 64;
constexpr size_t kSweptWords = 12;  // For each value.
constexpr size_t kSweepReach = 3;
constexpr size_t kLongValueBytes = 2048;

// In the order in which they are made, from the back.
std::vector<Sweep::Change> ChangesTo(const std::string& input,
                                     const std::vector<std::string>& words) {
  std::vector<Token> values = TokensOf(input);
  std::erase_if(values, [](const Token& token) { return !token.is_value; });
  values.resize(std::min(values.size(), kSweptValues));
  std::vector<Sweep::Change> changes;
  for (const Token& value : values) {
    std::vector<std::string> near = WordsNear(value.key, words, kSweepReach);
    near.resize(std::min(near.size(), kSweptWords));
    for (std::string& word : near) changes.push_back({value.at, value.size, std::move(word)});
  }
  for (const Token& value : values) {
    changes.push_back({value.at, value.size, std::string(kLongValueBytes, 'A')});
  }
  std::ranges::reverse(changes);
  return changes;
}

}  // namespace

void Sweep::Add(std::string input) { stack_.push_back({std::move(input)}); }

std::optional<std::string> Sweep::Next(const std::vector<std::string>& words) {
  for (; !stack_.empty(); stack_.pop_back()) {
    Entry& top = stack_.back();
    if (!top.left) top.left = ChangesTo(top.input, words);
    if (top.left->empty()) continue;
    const Change change = std::move(top.left->back());
    top.left->pop_back();
    std::string changed = top.input;
    return changed.replace(change.at, change.size, change.text).substr(0, kMaxInputBytes);
  }
  return std::nullopt;
}

}  // namespace blastcell::firmware
