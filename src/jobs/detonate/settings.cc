#include "jobs/detonate/settings.h"

#include <algorithm>
#include <random>

#include "base/hash.h"
#include "base/text.h"
#include "codec/codec.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxCommandBytes = 64 << 10;
constexpr int kLatestForkSeconds = 86'400;

Millis FromSeconds(double seconds) { return Millis(static_cast<int64_t>(seconds * 1000)); }

// Words that become a program's arguments.
Status CheckWords(const std::vector<std::string>& words, const char* name) {
  if (codec::Encode(words).size() > kMaxCommandBytes ||
      Join(words, "").find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput, "the option '", name, "' is too long or has a zero byte");
  }
  return {};
}

Expected<std::string> ForkPoint(const std::variant<std::string, double>& given) {
  if (const double* seconds = std::get_if<double>(&given)) {
    if (*seconds >= 0.001 && *seconds <= kLatestForkSeconds)
      return Cat(FromSeconds(*seconds).count());
    return Fail(Fault::kBadInput,
                "the option 'fork_at' must be a positive number of seconds up to ",
                kLatestForkSeconds);
  }
  std::string event = Lower(std::get<std::string>(given));
  std::ranges::replace(event, '_', '-');
  if (event == "start" || event == "dns" || event == "vm-check") return event;
  return Fail(Fault::kBadInput, "a run forks at start, dns, vm-check or a number of seconds, not ",
              Printable(codec::Encode(given).substr(0, 100)));
}

Status AddBranches(const Options& options, Settings& settings) {
  if (!options.branches && !options.fork_at) return {};
  if (!options.branches || options.branches->empty() || options.branches->size() > kMaxBranches) {
    return Fail(Fault::kBadInput, "a run that forks needs 1 to ", kMaxBranches, " branches");
  }
  settings.fork_at = TRY(ForkPoint(options.fork_at.value_or(std::string("start"))));
  const jobs::NetworkOptions& network = options;
  for (const BranchOptions& given : *options.branches) {
    Branch branch = TRY(Branch::From(given, network));
    if (std::ranges::count(settings.branches, branch.name, &Branch::name) != 0) {
      return Fail(Fault::kBadInput, "two branches are called ", branch.name);
    }
    settings.branches.push_back(std::move(branch));
  }
  return {};
}

}  // namespace

Expected<Branch> Branch::From(const BranchOptions& given, jobs::NetworkOptions network) {
  Branch branch{.name = Lower(given.name), .setup = given.setup.value_or("")};
  const auto plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
  };
  if (branch.name.empty() || branch.name.size() > 32 || !std::ranges::all_of(branch.name, plain)) {
    return Fail(Fault::kBadInput,
                "a branch's name has 1 to 32 letters, digits, dashes and underscores");
  }
  if (branch.setup.size() > kMaxCommandBytes || branch.setup.find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput, "a branch's setup has at most 64 KiB, and no zero byte");
  }
  if (given.network) network.network = *given.network;
  if (given.net_profile) network.net_profile = *given.net_profile;
  if (given.network == "none") network = {.network = "none"};
  auto settings = network.NetworkSettings();
  if (!settings) return Within("the branch " + branch.name, settings.error());
  branch.network = std::move(*settings);
  return branch;
}

Expected<Settings> Settings::From(const Options& options) {
  TRY(CheckWords(options.args, "args"));
  TRY(CheckWords(options.passwords, "passwords"));
  const std::string name =
      options.name_base64.empty() ? options.name : TRY(FromBase64(options.name_base64));
  const Millis timeout = FromSeconds(options.timeout);
  const Millis tenfold = std::min(10 * timeout, FromSeconds(kMaxTimeoutSeconds));
  Settings settings{
      .name = FileName(name),
      .args = options.args,
      .user = options.user,
      .timeout = timeout,
      .template_name = options.template_,
      .passwords = options.passwords,
      .memory = options.memory,
      .skip_sleeps = options.skip_sleeps,
      .reboot = options.reboot,
      .database = options.database,
      .tier = options.tier,
      .surroundings = options.surroundings,
      .deep_share = options.deep_share,
      .long_timeout = options.long_timeout ? FromSeconds(*options.long_timeout) : tenfold,
      .keep = FromSeconds(options.keep),
      .seed = options.seed ? *options.seed : std::random_device()()};
  settings.clock = TRY(jobs::Clock::Parse(options.clock));
  settings.network = TRY(options.NetworkSettings());
  settings.network_options = options;
  TRY(AddBranches(options, settings));
  return settings;
}

}  // namespace blastcell::detonate
