#pragma once
#include <optional>
#include <string>
#include <vector>

namespace blastcell::firmware {

// The likeliest changes to the inputs of one case, each made once: a device runs too few inputs for
// chance to find them soon. Every value becomes the words near its field's name, and a long text.
class Sweep {
 public:
  struct Change {
    size_t at = 0;
    size_t size = 0;
    std::string text;
  };

  void Add(std::string input);  // It goes before all others, as it has got furthest.
  std::optional<std::string> Next(const std::vector<std::string>& words);

 private:
  struct Entry {
    std::string input;
    std::optional<std::vector<Change>> left;  // Worked out when it first comes to the top.
  };
  std::vector<Entry> stack_;
};

}  // namespace blastcell::firmware
