#pragma once
#include <map>
#include <string>
#include <vector>

#include "cli/command.h"
#include "jobs/guest_options.h"
#include "server/client/messages/sandboxes.h"

// Options that several commands share.
namespace blastcell::cli {

// --network, --allow, --net-profile and --require-kvm.
struct GuestFlags {
  std::string network;  // Empty: the default.
  std::vector<std::string> allow;
  std::string net_profile;
  bool require_kvm = false;

  void Declare(Command& command);
  Status AddNetworkTo(jobs::NetworkOptions& options) const;  // Only what was given.
  Status AddNetworkTo(api::SandboxRequest& request) const;
};

using Pairs = std::map<std::string, std::string>;

// Reads KEY=VALUE words. `option` names them in an error.
Expected<Pairs> ParsePairs(const std::vector<std::string>& words, std::string_view option);
std::string FormatPairs(const Pairs& pairs);

}  // namespace blastcell::cli
