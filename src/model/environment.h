#pragma once
#include "codec/describe.h"

namespace blastcell::model {

struct NetworkSetup {
  std::string mode = "fake";
  std::vector<std::string> allow;
  codec::Nullable<std::string> profile_sha256;

  static void Annotate(codec::Notes<NetworkSetup>& notes) {
    notes(&NetworkSetup::mode).OneOf({"fake", "none"});
    notes(&NetworkSetup::profile_sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(NetworkSetup, (), (mode, allow, profile_sha256))

enum class ClockPolicy { kNow, kBaked, kDate };
BOOST_DESCRIBE_ENUM(ClockPolicy, kNow, kBaked, kDate)

// Where a job ran. What concerns the guest is absent if none was started. A job that has more to
// say derives from this.
struct Environment {
  std::optional<std::string> blastcell;  // The release.
  std::optional<std::string> template_;
  std::optional<std::string> generation;
  std::optional<std::string> kernel;
  std::optional<std::string> arch;
  std::optional<std::string> board;
  std::optional<uint64_t> cpus;
  std::optional<uint64_t> memory_mb;
  std::optional<std::string> vmm;
  std::optional<std::string> vmm_version;
  std::optional<bool> hardware_isolation;
  std::optional<std::string> isolation;
  std::optional<std::string> limits;
  std::optional<std::string> guest_time;
  std::optional<NetworkSetup> network;
  std::optional<std::string> fresh_boot;  // Why its disk was booted, in place of a restore.
  std::optional<ClockPolicy> clock_policy;
  std::optional<std::string> clock_start;

  void Add(const Environment& more);  // Takes each member that `more` has.
};
BOOST_DESCRIBE_STRUCT(Environment, (),
                      (blastcell, template_, generation, kernel, arch, board, cpus, memory_mb, vmm,
                       vmm_version, hardware_isolation, isolation, limits, guest_time, network,
                       fresh_boot, clock_policy, clock_start))

}  // namespace blastcell::model
