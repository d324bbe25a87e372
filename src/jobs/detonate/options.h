#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/network/internet.h"
#include "jobs/clock.h"

namespace blastcell::detonate {

// A job's inputs.
inline constexpr char kSampleInput[] = "sample";
inline constexpr char kSigmaInput[] = "sigma";
inline constexpr char kYaraInput[] = "yara";

inline constexpr uint64_t kMaxSampleBytes = 256 << 20;
inline constexpr int kDefaultTimeoutSeconds = 60;
inline constexpr int kMaxTimeoutSeconds = 3600;

inline constexpr size_t kMaxBranches = 8;

enum class Tier { kFast, kDeep, kAuto };

// Another way for the run to go on from its fork.
struct Branch {
  std::string name;
  network::Settings network;
  std::string setup;  // A shell command, run as root before the sample goes on.
};

// A detonation job's `options`, as docs/detonate.md lists them.
struct Options {
  std::string name = "sample";  // Any bytes, but a valid file name.
  std::vector<std::string> args;
  std::string user;  // Empty: the ordinary user, or root for a package.
  Millis timeout = std::chrono::seconds(kDefaultTimeoutSeconds);
  std::string template_name;  // Empty: the built-in one that suits the sample.
  std::vector<std::string> passwords;
  bool memory = false;
  bool skip_sleeps = true;
  bool reboot = false;
  bool database = false;
  Tier tier = Tier::kFast;
  double deep_share = 0;  // The percentage of samples that get the deep tier and `long_timeout`.
  Millis long_timeout{};
  std::string fork_at;  // "start", "dns", "vm-check" or milliseconds; empty without branches.
  std::vector<Branch> branches;
  Millis keep{};
  std::optional<uint32_t> seed;
  jobs::Clock clock;
  network::Settings network;

  static Expected<Options> Read(const Json& options);  // kBadInput names the mistake.
};

// The last component of `path`, made fit to name a file in the guest.
std::string FileName(std::string_view path);

}  // namespace blastcell::detonate
