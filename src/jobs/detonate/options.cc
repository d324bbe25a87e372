#include "jobs/detonate/options.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/activity.h"
#include "jobs/known_options.h"
#include "jobs/options.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxListBytes = 64 << 10;

// Words that become a program's arguments.
Expected<std::vector<std::string>> ReadWords(const Json& options, const char* name) {
  std::vector<std::string> words = Texts(options, name);
  if (Dump(Member(options, name)).size() > kMaxListBytes ||
      Join(words, "").find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput, "the option '", name, "' is too long or has a zero byte");
  }
  return words;
}

Expected<Millis> Seconds(const Json& options, const char* name, double fallback, double least,
                         int most) {
  const double seconds = Real(options, name, fallback);
  if (seconds >= least && seconds <= most) return Millis(static_cast<int64_t>(seconds * 1000));
  return Fail(Fault::kBadInput, "the option '", name,
              "' must be a positive number of seconds up to ", most);
}

Status ReadTier(const Json& options, Options& read) {
  const std::string tier = Lower(Text(options, "tier", "fast"));
  if (tier != "fast" && tier != "deep" && tier != "auto") {
    return Fail(Fault::kBadInput, "the tier is fast, deep or auto, not '", Printable(tier), "'");
  }
  read.tier = tier == "deep" ? Tier::kDeep : tier == "auto" ? Tier::kAuto : Tier::kFast;
  read.deep_share = Real(options, "deep_share");
  if (read.deep_share < 0 || read.deep_share > 100) {
    return Fail(Fault::kBadInput, "the option 'deep_share' is a percentage, from 0 to 100");
  }
  const double longer = std::min<double>(read.timeout.count() / 100.0, kMaxTimeoutSeconds);
  read.long_timeout = TRY(Seconds(options, "long_timeout", longer, 0.001, kMaxTimeoutSeconds));
  return {};
}

Expected<std::string> ReadForkPoint(const Json& options) {
  const Json& given = Member(options, "fork_at");
  if (given.is_null()) return "start";
  if (given.is_number()) return Cat(TRY(Seconds(options, "fork_at", 0, 0.001, 86'400)).count());
  std::string event = Lower(Text(options, "fork_at"));
  std::ranges::replace(event, '_', '-');
  if (event == "start" || event == "dns" || event == "vm-check") return event;
  return Fail(Fault::kBadInput, "a run forks at start, dns, vm-check or a number of seconds, not ",
              Printable(Dump(given).substr(0, 100)));
}

Expected<Branch> ReadBranch(const Json& given, const Json& options) {
  Json network = Json::object();
  for (const char* name : {"network", "allow", "net_profile"}) {
    if (options.contains(name)) network[name] = options[name];
  }
  for (const auto& [key, value] : given.items()) {
    const bool of_network = key == "network" || key == "net_profile";
    if ((!of_network && key != "name" && key != "setup") || !value.is_string()) {
      return Fail(Fault::kBadInput, "a branch has the texts name, network, net_profile and setup, ",
                  "and not this '", Printable(key), "'");
    }
    if (of_network) network[key] = value;
  }
  if (Text(given, "network") == "none") network = {{"network", "none"}};
  Branch branch{.name = Lower(Text(given, "name")), .setup = Text(given, "setup")};
  const auto plain = [](char c) {
    return (c >= 'a' && c <= 'z') || isdigit(c) != 0 || c == '-' || c == '_';
  };
  if (branch.name.empty() || branch.name.size() > 32 || !std::ranges::all_of(branch.name, plain)) {
    return Fail(Fault::kBadInput,
                "a branch's name has 1 to 32 letters, digits, dashes and underscores");
  }
  if (branch.setup.size() > kMaxListBytes || branch.setup.find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput, "a branch's setup has at most 64 KiB, and no zero byte");
  }
  auto settings = jobs::NetworkSettings(network);
  if (!settings) return Within("the branch " + branch.name, settings.error());
  branch.network = std::move(*settings);
  return branch;
}

Status ReadBranches(const Json& options, Options& read) {
  const Json& list = Member(options, "branches");
  if (list.is_null() && Member(options, "fork_at").is_null()) return {};
  if (!list.is_array() || list.empty() || list.size() > kMaxBranches) {
    return Fail(Fault::kBadInput, "a run that forks needs 1 to ", kMaxBranches, " branches");
  }
  read.fork_at = TRY(ReadForkPoint(options));
  for (const Json& given : list) {
    Branch branch = TRY(ReadBranch(given, options));
    if (std::ranges::count(read.branches, branch.name, &Branch::name) != 0) {
      return Fail(Fault::kBadInput, "two branches are called ", branch.name);
    }
    read.branches.push_back(std::move(branch));
  }
  return {};
}

}  // namespace

std::string FileName(std::string_view path) {
  std::string name(BaseName(path));
  std::ranges::replace(name, '\0', '_');
  if (name.size() > 255) name.erase(0, name.size() - 255);
  return name.empty() || name == "." || name == ".." ? "sample" : name;
}

Expected<Options> Options::Read(const Json& options) {
  TRY(jobs::CheckOptions("detonation", options));
  Options read;
  const std::string encoded = Text(options, "name_base64");
  const std::string name = encoded.empty() ? Text(options, "name") : TRY(FromBase64(encoded));
  read.name = FileName(name);
  read.args = TRY(ReadWords(options, "args"));
  read.user = Text(options, "user");
  read.timeout =
      TRY(Seconds(options, "timeout", kDefaultTimeoutSeconds, 0.001, kMaxTimeoutSeconds));
  read.keep = TRY(Seconds(options, "keep", 0, 0, 86'400));
  read.template_name = Text(options, "template");
  read.passwords = TRY(ReadWords(options, "passwords"));
  read.memory = Flag(options, "memory");
  read.skip_sleeps = Flag(options, "skip_sleeps", true);
  read.reboot = Flag(options, "reboot");
  read.database = Flag(options, "database");
  if (!Member(options, "seed").is_null()) {
    const int64_t seed = Integer(options, "seed", -1);
    if (seed < 0 || seed > UINT32_MAX)
      return Fail(Fault::kBadInput, "the seed must be from 0 to ", UINT32_MAX);
    read.seed = seed;
  }
  TRY(ReadTier(options, read));
  read.clock = TRY(jobs::Clock::FromOptions(options));
  read.network = TRY(jobs::NetworkSettings(options));
  TRY(ReadBranches(options, read));
  return read;
}

}  // namespace blastcell::detonate
