#pragma once
#include "engine/network/internet.h"
#include "jobs/clock.h"
#include "jobs/detonate/options.h"

namespace blastcell::detonate {

// Another way for the run to go on from its fork.
struct Branch {
  std::string name;
  network::Settings network;
  std::string setup;  // A shell command, run as root before the sample goes on.

  // `network` is that of the run.
  static Expected<Branch> From(const BranchOptions& given, jobs::NetworkOptions network);
};

// What a job's Options come to, once they are checked and their defaults are filled in.
struct Settings {
  std::string name;  // Any bytes, but a valid file name.
  std::vector<std::string> args;
  std::string user;  // Empty: the ordinary user, or root for a package.
  Millis timeout{};
  std::string template_name;  // Empty: the built-in one that suits the sample.
  std::vector<std::string> passwords;
  bool memory = false;
  bool skip_sleeps = true;
  bool reboot = false;
  bool database = false;
  Tier tier = Tier::kFast;
  Surroundings surroundings = Surroundings::kAuto;
  double deep_share = 0;  // The percentage of samples that get the deep tier and `long_timeout`.
  Millis long_timeout{};
  std::string fork_at;  // "start", "dns", "vm-check" or milliseconds; empty without branches.
  std::vector<Branch> branches;
  Millis keep{};
  uint32_t seed = 0;  // One for all members of an archive, so that a replay repeats each of them.
  jobs::Clock clock;
  network::Settings network;
  jobs::NetworkOptions network_options;  // For a branch that is asked for during the run.

  static Expected<Settings> From(const Options& options);  // kBadInput names the mistake.
};

}  // namespace blastcell::detonate
