#include "cli/flags.h"

#include "base/json.h"
#include "base/text.h"
#include "engine/network/profile.h"
#include "jobs/options.h"
#include "server/http/url.h"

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

Status GuestFlags::AddNetworkTo(Json& options) const {
  if (!network.empty()) options["network"] = network;
  if (!allow.empty()) options["allow"] = allow;
  if (!net_profile.empty()) options["net_profile"] = TRY(network::LoadProfile(net_profile));
  TRY(jobs::NetworkSettings(options));
  return {};
}

Expected<Json> ParsePairs(const std::vector<std::string>& words, std::string_view option) {
  Json pairs = Json::object();
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return Fail(Fault::kBadInput, option, " takes KEY=VALUE, not '", word, "'");
    }
    pairs[word.substr(0, equals)] = word.substr(equals + 1);
  }
  return pairs;
}

http::Query MetaQuery(const std::vector<std::string>& words) {
  http::Query query;
  for (const std::string& word : words) query.emplace_back("meta", word);
  return query;
}

std::string FormatPairs(const Json& pairs) {
  std::vector<std::string> words;
  for (const auto& entry : pairs.items()) {
    words.push_back(Cat(entry.key(), "=", Text(pairs, entry.key())));
  }
  return Join(words, " ");
}

}  // namespace blastcell::cli
