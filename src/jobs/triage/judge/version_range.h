#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blastcell::triage {

// Such as ">=2.1,<3.1", "<1.2.6 || 2.x" or "[1.0,2.0)".
class VersionRange {
 public:
  static std::optional<VersionRange> Parse(std::string_view text);  // Nothing for one version.

  // By the order of the ecosystem of `purl`. A pre-release only if a bound is one.
  [[nodiscard]] bool Has(std::string_view version, std::string_view purl) const;

 private:
  struct Bound {
    std::string comparison;  // One of < <= = != >= >, or * for all that begin with `version`.
    std::string version;

    [[nodiscard]] bool Allows(std::string_view other, std::string_view purl) const;
  };
  static std::optional<std::vector<Bound>> ParseBounds(std::string_view text);

  std::vector<std::vector<Bound>> alternatives_;
};

}  // namespace blastcell::triage
