#include "jobs/firmware/mutate.h"

#include <random>
#include <vector>

namespace blastcell::firmware {

std::string Mutate(std::string bytes, uint64_t seed) {
  static constexpr const char* kTokens[] = {"",    "-1",       "4294967296", "%s%s%s%s%n", "%00",
                                            "%ff", "../../..", "'\"`",       "%"};
  std::mt19937_64 dice(seed);  // Its sequence is standard, unlike those of the distributions.
  const auto below = [&dice](size_t limit) { return dice() % limit; };

  // Mostly a whole value of a form, and otherwise any byte.
  std::vector<size_t> values;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] == '=') values.push_back(at + 1);
  }
  const bool whole = !values.empty() && below(4) != 0;
  const size_t at = whole ? values[below(values.size())] : below(bytes.size() + 1);
  const size_t size = whole ? bytes.find('&', at) - at : 1;
  switch (below(4)) {
    case 0:
      return bytes.replace(at, size, std::string(size_t{32} << below(9), 'A'));
    case 1:
      return bytes.replace(at, size, kTokens[below(std::size(kTokens))]);
    case 2:
      return bytes.replace(at, 1, 1, static_cast<char>(below(256)));
    default:
      return below(2) == 0 ? bytes.substr(0, at) : bytes + bytes.substr(at);
  }
}

}  // namespace blastcell::firmware
