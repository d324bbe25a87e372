// blastcell-mutator (jobs/firmware/fuzz/mutator.h). libFuzzer chooses the input to change, and has
// the mutations of bytes. This adds those of whole words, since it cannot see what a guest
// compares.
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "base/text.h"
#include "jobs/firmware/fuzz/mutator.h"
#include "jobs/firmware/fuzz/tokens.h"
#include "jobs/firmware/mutate.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace blastcell::firmware {
namespace {

[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] uint8_t counters[kFeatures + 64];

const std::vector<std::string>& Words() {
  static const auto words = Split(ReadToEnd(kMutatorWords, 16 << 20).value_or(""), '\n');
  return words;
}

// A value is listed three times.
std::vector<Token> PlacesIn(const std::string& input) {
  std::vector<Token> places;
  for (const Token& token : TokensOf(input))
    places.insert(places.end(), token.is_value ? 3 : 1, token);
  if (places.empty()) places.emplace_back();
  return places;
}

std::string MutateBytes(std::string bytes, size_t limit) {
  const size_t size = bytes.size();
  bytes.resize(std::max(size + 1, std::min(size + 256, limit)));
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

std::string Change(std::string input, size_t limit, unsigned seed) {
  std::minstd_rand dice(seed);
  const auto any = [&](const auto& list) { return list[dice() % list.size()]; };
  const std::vector<Token> places = PlacesIn(input);
  const Token token = any(places);
  const Token other = any(places);
  const std::vector<std::string> near =
      WordsNear(other.is_value ? other.key : std::string_view(input).substr(other.at, other.size),
                Words(), 16);
  const std::string word = any(near.empty() || dice() % 2 == 0 ? Words() : near);
  const auto percent = dice() % 100;
  if (percent < 45) return input.replace(token.at, token.size, word);
  if (percent < 55) return input.insert(token.at + token.size, Cat('&', word, "=1"));
  if (percent < 70) return Mutate(input, dice());
  if (percent < 85) return MutateBytes(input, limit);
  return input.replace(token.at, token.size,
                       MutateBytes(input.substr(token.at, token.size), limit));
}

Status Execute(std::string_view input) {
  TRY(WriteAll(kMutatorSocket, Cat(BytesOf(static_cast<uint32_t>(input.size())), input)));
  uint32_t size = 0;
  TRY(ReadExactly(kMutatorSocket, WritableBytes(size)));
  Features features(size / sizeof(uint32_t));
  TRY(ReadExactly(kMutatorSocket, {reinterpret_cast<char*>(features.data()), size}));
  for (const uint32_t feature : features) counters[feature] = 1;
  return {};
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
  const std::string changed = Change({reinterpret_cast<char*>(data), size}, limit, seed);
  if (changed.empty()) return LLVMFuzzerMutate(data, size, limit);  // It takes 0 for a failure.
  return changed.copy(reinterpret_cast<char*>(data), limit);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!Execute({reinterpret_cast<const char*>(data), size})) _exit(0);
  return 0;
}

}  // namespace blastcell::firmware
