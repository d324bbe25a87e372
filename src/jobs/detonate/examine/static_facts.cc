#include <re2/re2.h>
#include <tlsh.h>

#include <array>
#include <cmath>

#include "base/elf.h"
#include "base/for_re2.h"
#include "base/text.h"
#include "jobs/detonate/examine/identify.h"

namespace blastcell::detonate {
namespace {

// With these, the facts fit in one packet.
constexpr size_t kMaxUrls = 100;
constexpr size_t kUrlBytes = 300;
constexpr size_t kMaxStrings = 200;
constexpr size_t kStringBytes = 120;
constexpr size_t kMaxImports = 300;
constexpr size_t kMaxLibraries = 50;
constexpr size_t kShortestString = 8;

struct Listing {
  void Add(std::string_view text, size_t bytes) {
    if (entries.size() == most) {
      ++left_out;
    } else if (std::ranges::count(entries, text.substr(0, bytes)) == 0) {
      entries.emplace_back(text.substr(0, bytes));
    }
  }

  std::vector<std::string>& entries;
  size_t most;
  uint64_t& left_out;
};

void AddUrls(std::string_view text, Listing urls) {
  static const RE2 kUrl(R"(((?:https?|ftp)://[A-Za-z0-9\[][!#-&(-;=?-\[\]_a-z~]*))", RE2::Latin1);
  re2::StringPiece rest = ForRe2(text);
  for (re2::StringPiece url; RE2::FindAndConsume(&rest, kUrl, &url);) {
    const std::string_view whole(url.data(), url.size());
    urls.Add(whole.substr(0, whole.find_last_not_of(".,;:!?)]") + 1), kUrlBytes);
  }
}

void AddStrings(std::string_view bytes, StaticFacts& facts) {
  size_t start = 0;
  for (size_t at = 0; at <= bytes.size(); ++at) {
    if (at < bytes.size() && bytes[at] >= ' ' && bytes[at] <= '~') continue;
    const std::string_view text = bytes.substr(start, at - start);
    start = at + 1;
    if (text.size() < kShortestString) continue;
    Listing{facts.strings, kMaxStrings, facts.left_out}.Add(text, kStringBytes);
    if (text.find("://") != std::string_view::npos)
      AddUrls(text, {facts.urls, kMaxUrls, facts.left_out});
  }
}

void Cut(std::vector<std::string>& entries, size_t most, uint64_t& left_out) {
  if (entries.size() <= most) return;
  left_out += entries.size() - most;
  entries.resize(most);
}

}  // namespace

bool LooksRandom(std::string_view bytes) {
  std::array<double, 256> counts{};
  for (const char byte : bytes) ++counts[static_cast<uint8_t>(byte)];
  double entropy = 0;
  for (const double count : counts) {
    if (count > 0) entropy -= count / bytes.size() * std::log2(count / bytes.size());
  }
  return entropy > 7.8 - 256.0 / bytes.size();
}

StaticFacts FindStaticFacts(std::string_view bytes) {
  StaticFacts facts;
  Tlsh hash;
  hash.final(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  // Later releases of the library put this version in front of the same digits.
  if (const std::string digits = hash.getHash(); !digits.empty()) facts.tlsh = "T1" + digits;
  AddStrings(bytes, facts);
  if (HasElfMagic(bytes)) AddElfFacts(bytes, facts);
  Cut(facts.imports, kMaxImports, facts.left_out);
  Cut(facts.libraries, kMaxLibraries, facts.left_out);
  return facts;
}

}  // namespace blastcell::detonate
