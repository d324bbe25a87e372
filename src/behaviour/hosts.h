#pragma once
#include <map>
#include <string>

#include "model/traffic.h"

namespace blastcell::behaviour {

inline constexpr int kDnsPort = 53;

class HostNames {
 public:
  explicit HostNames(const model::Traffic& traffic) {
    for (const model::Connection& entry : traffic.connections) {
      if (!entry.name.empty()) names_[entry.address] = entry.name;
    }
  }

  // The address itself, if it has no name.
  [[nodiscard]] std::string Of(const std::string& address) const {
    const auto found = names_.find(address);
    return found == names_.end() ? address : found->second;
  }

 private:
  std::map<std::string, std::string> names_;
};

}  // namespace blastcell::behaviour
