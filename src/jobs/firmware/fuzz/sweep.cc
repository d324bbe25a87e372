#include "jobs/firmware/fuzz/sweep.h"

#include "jobs/firmware/fuzz/input.h"
#include "jobs/firmware/fuzz/tokens.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kSweptValues = 64;
constexpr size_t kSweptWords = 12;  // For each value.
constexpr size_t kSweepReach = 3;
constexpr size_t kLongValueBytes = 2048;

std::optional<std::string> NthChange(const std::string& input,
                                     const std::vector<std::string>& words, size_t n) {
  std::vector<Token> values = TokensOf(input);
  std::erase_if(values, [](const Token& token) { return !token.is_value; });
  values.resize(std::min(values.size(), kSweptValues));
  const auto with = [&](const Token& value, const std::string& text) {
    return std::string(input).replace(value.at, value.size, text).substr(0, kMaxInputBytes);
  };
  for (const Token& value : values) {
    const std::vector<std::string> near = WordsNear(value.key, words, kSweepReach);
    const size_t count = std::min(near.size(), kSweptWords);
    if (n < count) return with(value, near[n]);
    n -= count;
  }
  if (n < values.size()) return with(values[n], std::string(kLongValueBytes, 'A'));
  return std::nullopt;
}

}  // namespace

void Sweep::Add(std::string input) { stack_.push_back({std::move(input)}); }

std::optional<std::string> Sweep::Next(const std::vector<std::string>& words) {
  for (; !stack_.empty(); stack_.pop_back()) {
    Entry& top = stack_.back();
    if (auto changed = NthChange(top.input, words, top.done++)) return changed;
  }
  return std::nullopt;
}

}  // namespace blastcell::firmware
