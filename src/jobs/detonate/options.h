#pragma once
#include "jobs/guest_options.h"

namespace blastcell::detonate {

// A job's inputs.
inline constexpr char kSampleInput[] = "sample";
inline constexpr char kDependenciesInput[] = "dependencies";
inline constexpr char kAgainstInput[] =
    "against";  // A folder with those two, for an earlier release.
inline constexpr char kSigmaInput[] = "sigma";
inline constexpr char kYaraInput[] = "yara";

inline constexpr uint64_t kMaxSampleBytes = 256 << 20;
inline constexpr int kDefaultTimeoutSeconds = 60;
inline constexpr int kMaxTimeoutSeconds = 3600;
inline constexpr int kMaxKeepSeconds = 86'400;
inline constexpr size_t kMaxBranches = 8;

enum class Tier { kFast, kDeep, kAuto };
BOOST_DESCRIBE_ENUM(Tier, kFast, kDeep, kAuto)

enum class Surroundings { kAuto, kDesktop, kCi };
BOOST_DESCRIBE_ENUM(Surroundings, kAuto, kDesktop, kCi)

// The network options that a branch leaves out are those of the run.
struct BranchOptions {
  std::string name;
  std::optional<std::string> network;
  std::optional<std::string> net_profile;
  std::optional<std::string> setup;

  static void Annotate(codec::Notes<BranchOptions>& notes);
};
BOOST_DESCRIBE_STRUCT(BranchOptions, (), (name, network, net_profile, setup))

// A job's options as they are sent and stored. Settings (settings.h) is what they come to.
struct Options : jobs::GuestOptions {
  std::string name;
  std::string name_base64;
  std::vector<std::string> args;
  std::string user;
  double timeout = kDefaultTimeoutSeconds;
  std::string template_;
  std::vector<std::string> passwords;
  bool memory = false;
  bool skip_sleeps = true;
  bool reboot = false;
  bool database = false;
  double keep = 0;
  std::optional<uint32_t> seed;
  Tier tier = Tier::kFast;
  Surroundings surroundings = Surroundings::kAuto;
  double deep_share = 0;
  std::optional<double> long_timeout;
  std::optional<std::variant<std::string, double>> fork_at;
  std::optional<std::vector<BranchOptions>> branches;

  static void Annotate(codec::Notes<Options>& notes);
};
BOOST_DESCRIBE_STRUCT(Options, (jobs::GuestOptions),
                      (name, name_base64, args, user, timeout, template_, passwords, memory,
                       skip_sleeps, reboot, database, keep, seed, tier, surroundings, deep_share,
                       long_timeout, fork_at, branches))

// The last component of `path`, made fit to name a file in the guest.
std::string FileName(std::string_view path);

}  // namespace blastcell::detonate

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::detonate::Options>();
