#include "jobs/triage/judge/version_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "base/for_re2.h"
#include "base/text.h"

namespace blastcell::triage {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view WithoutV(std::string_view version) {
  return version.substr(version.size() > 1 && (version[0] == 'v' || version[0] == 'V') ? 1 : 0);
}

bool IsHash(std::string_view version) {
  static const RE2 kHash("[0-9a-fA-F]{7,64}");
  return RE2::FullMatch(ForRe2(version), kHash);
}

// Parts that compare as the versions do. Each has a rank, and then a number or a word.
enum Rank { kTilde, kDevelopment, kPreRelease, kEnd, kSuffix, kNumber, kWord };
using KeyPart = std::tuple<Rank, size_t, std::string>;
using Key = std::vector<KeyPart>;

KeyPart Number(std::string digits) {
  digits.erase(0, digits.find_first_not_of('0'));
  return {kNumber, digits.size(), digits};
}

// Takes the leading characters that are, or are not, digits.
std::string TakeRun(std::string_view& text, bool digits) {
  const auto* end = std::ranges::find(text, !digits, IsDigit);
  std::string run(text.begin(), end);
  text.remove_prefix(run.size());
  return run;
}

// As dpkg: the epoch, the upstream version and the revision.
Key DebianKey(std::string_view written) {
  const size_t colon = written.find(':');
  Key key = {Number(std::string(colon == std::string::npos ? "" : written.substr(0, colon)))};
  written.remove_prefix(colon + 1);
  const size_t dash = std::min(written.rfind('-'), written.size());
  for (std::string_view text :
       {written.substr(0, dash), written.substr(std::min(dash + 1, written.size()))}) {
    do {
      for (const char c : TakeRun(text, false)) {
        key.emplace_back(c == '~' ? kTilde : kSuffix, IsLetter(c) ? c : c + 256, "");
      }
      key.emplace_back(kEnd, 0, "");
      key.push_back(Number(TakeRun(text, true)));
    } while (!text.empty());
    key.emplace_back(kEnd, 0, "");
  }
  return key;
}

// Semantic Versioning: all that follows a dash is a pre-release, and what follows a plus is
// ignored.
Key SemanticKey(std::string_view written) {
  written = WithoutV(written);
  written = written.substr(0, written.find('+'));
  const size_t dash = written.find('-');
  Key key;
  const auto add = [&](std::string_view text) {
    for (const std::string& part : Split(text, '.')) {
      key.push_back(std::ranges::all_of(part, IsDigit) ? Number(part) : KeyPart(kWord, 0, part));
    }
  };
  add(written.substr(0, dash));
  key.resize(std::max<size_t>(key.size(), 3), Number(""));
  key.emplace_back(dash == std::string::npos ? kEnd : kPreRelease, 0, "");
  if (dash != std::string::npos) add(written.substr(dash + 1));
  return key;
}

// The rank of a word within a version. 2.0b1 comes before 2.0, but 1.1.1b after 1.1.1.
std::optional<KeyPart> Qualifier(const std::string& word, bool numbered) {
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  if (is({"final", "ga", "release"})) return std::nullopt;
  if (is({"dev", "canary", "nightly", "next"})) return KeyPart(kDevelopment, 0, word);
  if (word == "alpha" || (numbered && word == "a")) return KeyPart(kPreRelease, 1, "");
  if (word == "beta" || (numbered && word == "b")) return KeyPart(kPreRelease, 2, "");
  if (word == "milestone" || (numbered && word == "m")) return KeyPart(kPreRelease, 3, "");
  if (is({"rc", "cr", "pre", "preview"}) || (numbered && word == "c"))
    return KeyPart(kPreRelease, 4, "");
  return word == "snapshot" ? KeyPart(kPreRelease, 5, "") : KeyPart(kSuffix, 0, word);
}

// What PEP 440, Maven and most other schemes have in common.
Key UsualKey(std::string_view written) {
  std::string version = Lower(WithoutV(written));
  if (version.find(':') == std::string::npos) version.insert(0, "0:");  // An epoch.
  Key key;
  const auto add = [&](KeyPart part) {  // 2.0 is 2.0.0.
    while (key.size() > 2 && key.back() == Number("")) key.pop_back();
    key.push_back(std::move(part));
  };
  for (auto at = version.begin(); at != version.end();) {
    if (!IsDigit(*at) && !IsLetter(*at)) {
      if (*at == '~') add({kTilde, 0, ""});
      if (*at == '-' && at + 1 != version.end() && IsDigit(at[1])) add({kSuffix, 0, ""});
      ++at;
      continue;
    }
    const auto end = std::find_if_not(at, version.end(), IsDigit(*at) ? IsDigit : IsLetter);
    const std::string run(at, end);
    at = end;
    if (IsDigit(run[0])) {
      key.push_back(Number(run));
    } else if (const auto part = Qualifier(run, end != version.end() && IsDigit(*end))) {
      add(*part);
    }
  }
  add({kEnd, 0, ""});
  return key;
}

Key KeyFor(std::string_view version, std::string_view purl) {
  const bool is_semantic = purl.starts_with("pkg:npm/") || purl.starts_with("pkg:golang/") ||
                           purl.starts_with("pkg:cargo/");
  return (purl.starts_with("pkg:deb/") ? DebianKey : is_semantic ? SemanticKey : UsualKey)(version);
}

}  // namespace

bool IsNumbered(std::string_view version) {
  version = WithoutV(version);
  const size_t digits = std::ranges::find_if_not(version, IsDigit) - version.begin();
  return digits > 0 && (digits == version.size() || !IsLetter(version[digits]));
}

std::weak_ordering CompareVersions(std::string_view a, std::string_view b, std::string_view purl) {
  return KeyFor(a, purl) <=> KeyFor(b, purl);
}

bool IsPreRelease(std::string_view version, std::string_view purl) {
  return std::ranges::any_of(KeyFor(version, purl), [](const KeyPart& part) {
    return std::get<Rank>(part) == kDevelopment || std::get<Rank>(part) == kPreRelease;
  });
}

bool IsMainBranch(std::string_view version) {
  static const RE2 kName("(?i)main|master|trunk|head|tip|dev|devel|develop|latest|nightly|next");
  return RE2::FullMatch(ForRe2(version), kName);
}

void SortVersions(std::vector<std::string>& versions, std::string_view purl) {
  const auto key = [&](const std::string& name) { return KeyFor(name, purl); };
  // A hash can be all digits.
  const bool has_hashes = std::ranges::any_of(
      versions, [](const std::string& name) { return IsHash(name) && !IsNumbered(name); });
  const auto is_sorted = [&](const std::string& name) {
    return IsNumbered(name) && !(has_hashes && IsHash(name));
  };
  std::ranges::stable_partition(versions, std::not_fn(IsMainBranch));
  std::vector<std::string> numbered;
  std::ranges::copy_if(versions, std::back_inserter(numbered), is_sorted);
  std::ranges::stable_sort(numbered, {}, key);
  auto next = numbered.begin();
  for (std::string& name : versions) {
    if (is_sorted(name)) name = *next++;
  }
}

bool Mentions(std::string_view reported, std::string_view version) {
  const std::string text = Lower(reported);
  const std::string word = Lower(IsNumbered(version) ? WithoutV(version) : version);
  if (IsHash(version)) {  // `git describe` puts a g in front.
    static const RE2 kHash("(?:^|[^0-9a-f])([0-9a-f]{7,64})");
    re2::StringPiece rest(text);
    for (std::string hash; RE2::FindAndConsume(&rest, kHash, &hash);) {
      if (word.starts_with(hash) || (!IsNumbered(version) && hash.starts_with(word)) ||
          (hash.size() >= 40 && hash.starts_with(word))) {
        return true;
      }
    }
    return false;
  }
  static const RE2 kGoesOn(
      R"((\.0)*(\.0*[1-9]|[a-z]|[-.~](alpha|beta|rc|pre|dev|canary|next|m\d|snapshot)))");
  for (size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at) {
    const std::string_view before = std::string_view(text).substr(0, at);
    re2::StringPiece after(text.c_str() + at + word.size());
    const bool goes_on = (!after.empty() && IsDigit(after[0])) ||
                         (IsNumbered(version) && RE2::Consume(&after, kGoesOn));
    const size_t last = before.size() - (before.ends_with('.') ? 2 : 1);
    if (!goes_on && (last >= before.size() || !IsDigit(before[last]))) return true;
  }
  return false;
}

}  // namespace blastcell::triage
