#include "jobs/triage/judge/version_names.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace blastcell::triage {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view WithoutV(std::string_view version) {
  return version.substr(version.size() > 1 && (version[0] == 'v' || version[0] == 'V') ? 1 : 0);
}

bool IsNumbered(std::string_view version) {
  version = WithoutV(version);
  const size_t digits = std::ranges::find_if_not(version, IsDigit) - version.begin();
  return digits > 0 && (digits == version.size() || !IsLetter(version[digits]));
}

// The runs of digits and of letters, each with a rank, so that these compare as versions do.
enum Rank { kTilde, kDevelopment, kPreRelease, kEnd, kSuffix, kNumber };
std::vector<std::tuple<Rank, size_t, std::string>> SortKey(std::string_view written) {
  std::string version = Lower(WithoutV(written));
  if (version.find(':') == std::string::npos) version.insert(0, "0:");  // Debian's epoch.
  std::vector<std::tuple<Rank, size_t, std::string>> key;
  for (auto at = version.begin(); at != version.end();) {
    if (!IsDigit(*at) && !IsLetter(*at)) {
      if (*at == '~') key.emplace_back(kTilde, 0, "");
      if (*at == '-' && at + 1 != version.end() && IsDigit(at[1])) key.emplace_back(kSuffix, 0, "");
      ++at;
      continue;
    }
    const auto end = std::find_if_not(at, version.end(), IsDigit(*at) ? IsDigit : IsLetter);
    std::string run(at, end);
    at = end;
    if (IsDigit(run[0])) {
      run.erase(0, run.find_first_not_of('0'));
      key.emplace_back(kNumber, run.size(), run);
      continue;
    }
    // 2.0b1 comes before 2.0, but 1.1.1b after 1.1.1.
    const bool numbered = end != version.end() && IsDigit(*end);
    const bool early = run == "alpha" || run == "beta" || run == "rc" || run == "pre" ||
                       (numbered && (run == "a" || run == "b"));
    key.emplace_back(run == "dev" ? kDevelopment : early ? kPreRelease : kSuffix, 0, run);
  }
  key.emplace_back(kEnd, 0, "");
  return key;
}

}  // namespace

void SortVersions(std::vector<std::string>& versions) {
  if (std::ranges::all_of(versions, IsNumbered)) std::ranges::stable_sort(versions, {}, SortKey);
}

bool Mentions(std::string_view reported, std::string_view version) {
  const std::string text = Cat("  ", Lower(reported), "  ");
  const std::string word = Lower(IsNumbered(version) ? WithoutV(version) : version);
  for (size_t at = 2; (at = text.find(word, at)) != std::string::npos; ++at) {
    const size_t end = at + word.size();
    const bool goes_on = IsDigit(text[end]) || (IsLetter(text[end]) && IsNumbered(version)) ||
                         (text[end] == '.' && IsDigit(text[end + 1]));
    const bool began = IsDigit(text[at - 1]) || (text[at - 1] == '.' && IsDigit(text[at - 2]));
    if (!goes_on && !began) return true;
  }
  return false;
}

}  // namespace blastcell::triage
