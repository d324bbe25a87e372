#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace blastcell::network {
struct Settings;
}

namespace blastcell::sandbox {

struct Instance;

// Rewound VMMs, which wait for the next sandbox of their snapshot. A sandbox that is made with a
// pool takes its VMM from there if it can, and leaves it there when it is deleted. A guest that has
// taken its VMM over thus reaches the later ones, so never share a pool between jobs. Thread-safe.
class VmmPool {
 public:
  struct Settings {
    bool keeps_links = true;     // Off, if the next sandbox may have other network settings.
    bool with_coverage = false;  // For Sandbox::Coverage.
    bool rewinds = true;         // Off, it stays empty.
  };
  VmmPool() = default;
  explicit VmmPool(Settings settings) : settings_(settings) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  // Null if it has none that suits.
  std::shared_ptr<Instance> Take(const std::string& snapshot, const network::Settings& network);
  void Put(const std::string& snapshot, std::shared_ptr<Instance> instance);
  [[nodiscard]] size_t size() const;
  void Clear();

 private:
  const Settings settings_ = {};
  mutable std::mutex mutex_;
  std::multimap<std::string, std::shared_ptr<Instance>> instances_;  // By their snapshot's id.
};

}  // namespace blastcell::sandbox
