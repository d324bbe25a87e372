#pragma once
#include <string>
#include <vector>

#include "cli/command.h"

// Options that several commands share.
namespace blastcell::cli {

// --network, --allow, --net-profile and --require-kvm.
struct GuestFlags {
  std::string network;  // Empty: the default.
  std::vector<std::string> allow;
  std::string net_profile;
  bool require_kvm = false;

  void Declare(Command& command);
  // Sets the members that jobs::NetworkSettings reads, for the options that were given.
  Status AddNetworkTo(Json& options) const;
};

// KEY=VALUE words as an object. `option` names them in an error.
Expected<Json> ParsePairs(const std::vector<std::string>& words, std::string_view option);
std::string FormatPairs(const Json& pairs);
http::Query MetaQuery(const std::vector<std::string>& words);  // For --meta as a filter.

}  // namespace blastcell::cli
