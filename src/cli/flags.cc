#include "cli/flags.h"

#include "base/text.h"
#include "engine/network/internet.h"
#include "engine/network/profile.h"

namespace blastcell::cli {

void GuestFlags::Declare(Command& command) {
  command.Option("--network", network, "The fake internet (default), or no network")
      .OneOf({"fake", "none"});
  command.Option("--allow", allow, "Let the guest reach this real address; repeatable")
      .Shown("HOST:PORT");
  command.Option("--net-profile", net_profile, "Scripted answers for the fake internet")
      .Shown("FILE");
  command.Option("--require-kvm", require_kvm, "Refuse to run without hardware isolation");
}

Status GuestFlags::AddNetworkTo(jobs::NetworkOptions& options) const {
  if (!network.empty()) options.network = network;
  if (!allow.empty()) options.allow = allow;
  if (!net_profile.empty()) options.net_profile = TRY(network::LoadProfile(net_profile));
  TRY(options.NetworkSettings());
  return {};
}

Status GuestFlags::AddNetworkTo(api::SandboxRequest& request) const {
  jobs::NetworkOptions options;
  TRY(AddNetworkTo(options));
  // Without the flag, a restored snapshot keeps the network that it had.
  if (!network.empty()) request.network = network;
  request.allow = options.allow;
  request.net_profile = options.net_profile;
  return {};
}

Expected<Pairs> ParsePairs(const std::vector<std::string>& words, std::string_view option) {
  Pairs pairs;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return Fail(Fault::kBadInput, option, " takes KEY=VALUE, not '", word, "'");
    }
    pairs[word.substr(0, equals)] = word.substr(equals + 1);
  }
  return pairs;
}

std::string FormatPairs(const Pairs& pairs) {
  std::vector<std::string> words;
  words.reserve(pairs.size());
  for (const auto& [key, value] : pairs) words.push_back(Cat(key, "=", value));
  return Join(words, " ");
}

}  // namespace blastcell::cli
