#include "jobs/triage/judge/version_range.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/for_re2.h"
#include "base/text.h"
#include "jobs/triage/judge/version_names.h"
#include "jobs/triage/label.h"

namespace blastcell::triage {

bool VersionRange::Bound::Allows(std::string_view other, std::string_view purl) const {
  if (comparison == "*") {
    return Cat(other.substr(other.starts_with('v') ? 1 : 0), '.').starts_with(version);
  }
  const std::weak_ordering order = CompareVersions(other, version, purl);
  if (comparison == "!=") return order != 0;
  return comparison.find(order < 0 ? '<' : order > 0 ? '>' : '=') != std::string::npos;
}

std::optional<std::vector<VersionRange::Bound>> VersionRange::ParseBounds(std::string_view text) {
  static const RE2 kInterval(R"(([\[(]) *(\d[\w.-]*)? *, *(\d[\w.-]*)? *([\])]))");
  static const RE2 kWildcard(R"([ ,]*(?:==?)? *v?((?:\d+\.)*)[*x](?:$|[ ,]))");
  static const RE2 kBound(R"([ ,]*([<>]=?|!=|==?) *(v?\d[\w.+~:-]*))");
  std::vector<Bound> bounds;
  if (std::string open, low, high, close;
      RE2::FullMatch(ForRe2(text), kInterval, &open, &low, &high, &close)) {
    if (!low.empty()) bounds.push_back({open == "[" ? ">=" : ">", low});
    if (!high.empty()) bounds.push_back({close == "]" ? "<=" : "<", high});
    return bounds;
  }
  re2::StringPiece rest(ForRe2(text));
  for (Bound bound; !rest.empty(); bounds.push_back(bound)) {
    bound.comparison = "*";
    if (!RE2::Consume(&rest, kWildcard, &bound.version) &&
        !RE2::Consume(&rest, kBound, &bound.comparison, &bound.version)) {
      return std::nullopt;
    }
  }
  return bounds.empty() ? std::nullopt : std::optional(bounds);
}

std::optional<VersionRange> VersionRange::Parse(std::string_view text) {
  if (IsVersionName(text)) return std::nullopt;  // A branch may be called 1.x.
  VersionRange range;
  for (const std::string& part : Split(ReplaceAll(text, "||", "|"), '|')) {
    const auto bounds = ParseBounds(Trim(part));
    if (!bounds) return std::nullopt;
    range.alternatives_.push_back(*bounds);
  }
  return range;
}

bool VersionRange::Has(std::string_view version, std::string_view purl) const {
  const auto allows = [&](const Bound& bound) { return bound.Allows(version, purl); };
  const auto is_early = [&](const Bound& bound) { return IsPreRelease(bound.version, purl); };
  return std::ranges::any_of(alternatives_, [&](const std::vector<Bound>& bounds) {
    return std::ranges::all_of(bounds, allows) &&
           (!IsPreRelease(version, purl) || std::ranges::any_of(bounds, is_early));
  });
}

}  // namespace blastcell::triage
