#include "jobs/detonate/scan/finder.h"

#include <algorithm>

#include "base/for_re2.h"
#include "base/text.h"
#include "jobs/detonate/scan/decode.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kLongText = 24;
constexpr size_t kPiece = 12;
constexpr size_t kStride = 4;
constexpr size_t kLongWord = 24;

RE2::Options SetOptions() {
  RE2::Options options(RE2::Latin1);
  options.set_literal(true);
  options.set_case_sensitive(false);
  options.set_max_mem(64 << 20);
  return options;
}

std::string Rot13(std::string text) {
  for (char& c : text) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>('a' + (c - 'a' + 13) % 26);
  }
  return text;
}

// Zeros are padding, as in a tar archive.
uint64_t FilledBytes(std::string_view bytes) { return bytes.size() - std::ranges::count(bytes, 0); }

bool IsBinary(std::string_view bytes) {
  bytes = bytes.substr(0, 64 << 10);
  const uint64_t controls = std::ranges::count_if(
      bytes, [](uint8_t byte) { return byte > 0 && byte < ' ' && std::isspace(byte) == 0; });
  const uint64_t invalid = (ValidUtf8(bytes).size() - bytes.size()) / 3;  // Each became \xNN.
  return controls * 50 > FilledBytes(bytes) || invalid * 5 > FilledBytes(bytes);
}

uint64_t UnreadableBytes(std::string_view bytes) {
  if (IsBinary(bytes)) return FilledBytes(bytes);
  uint64_t total = 0;
  size_t word = 0;
  for (const uint8_t byte : bytes) {
    word = std::isalnum(byte) != 0 || byte == '+' || byte == '%' ? word + 1 : 0;
    if (word >= kLongWord) total += word == kLongWord ? kLongWord : 1;
  }
  return total;
}

}  // namespace

Finder::Finder() : set_(SetOptions(), RE2::UNANCHORED) {}

Expected<Finder> Finder::For(const std::vector<std::string>& texts) {
  Finder finder;
  const auto add = [&](const std::string& piece, Pattern pattern) {
    if (finder.set_.Add(piece, nullptr) >= 0) finder.patterns_.push_back(pattern);
  };
  for (uint32_t index = 0; index < texts.size(); ++index) {
    const std::string text = Lower(texts[index]);
    if (text.size() < kLongText && !text.empty()) add(text, {index});
    for (size_t at = 0; text.size() >= kLongText && at + kPiece <= text.size(); at += kStride) {
      const std::string piece = text.substr(at, kPiece);
      add(piece, {index});
      add(Rot13(piece), {index, "ROT13"});
      add({piece.rbegin(), piece.rend()}, {index, "reversed text"});
    }
  }
  if (!finder.set_.Compile()) return Fail(Fault::kBadInput, "there is too much to look for");
  return finder;
}

SearchResult Finder::Search(std::string_view bytes, bool unpack_only) {
  unpack_only_ = unpack_only;
  most_decoded_text_ = 0;
  SearchResult result;
  std::vector<std::string> layers;
  Visit(bytes, layers, result);
  // No encoding of ours makes a text three times as long.
  const uint64_t unreadable = UnreadableBytes(bytes);
  if (unreadable > 3 * most_decoded_text_) result.unreadable_bytes = unreadable;
  return result;
}

void Finder::Visit(std::string_view bytes, std::vector<std::string>& layers, SearchResult& result) {
  if (bytes.size() > bytes_left_) {
    bytes_left_ = 0;
    result.cut = true;
    return;
  }
  bytes_left_ -= bytes.size();
  if (!layers.empty() && layers.back() != kUrlEncoding && bytes.size() > most_decoded_text_) {
    most_decoded_text_ = std::max(most_decoded_text_, FilledBytes(bytes) - UnreadableBytes(bytes));
  }
  std::vector<int> matches;
  RE2::Set::ErrorInfo error{};
  if (!set_.Match(ForRe2(bytes), &matches, &error) && error.kind != RE2::Set::kNoError)
    result.cut = true;
  for (const int match : matches) {
    const Pattern& pattern = patterns_[match];
    if (unpack_only_ && pattern.disguise != nullptr) continue;
    if (std::ranges::count(result.hits, pattern.text, &SearchHit::text) != 0) continue;
    SearchHit& hit = result.hits.emplace_back(SearchHit{pattern.text, layers});
    if (pattern.disguise != nullptr) hit.encodings.emplace_back(pattern.disguise);
  }
  if (layers.size() == kMaxLayers) return;
  const Decoded visit = [&](const char* encoding, std::string_view inner) {
    if (inner.size() >= kMaxDecodedBytes) result.cut = true;
    layers.emplace_back(encoding);
    Visit(inner, layers, result);
    layers.pop_back();
  };
  Decompress(bytes, visit);
  if (!unpack_only_) DecodeText(bytes, visit);
}

}  // namespace blastcell::detonate
