#pragma once
#include <map>
#include <string>

#include "jobs/detonate/judge/decoys.h"
#include "jobs/detonate/phase.h"
#include "jobs/detonate/sample.h"
#include "jobs/detonate/settings.h"
#include "jobs/job.h"

namespace blastcell::detonate {

// Where and how a sample runs.
struct Launch {
  std::string template_name;
  std::string path;
  sandbox::Command command;
  uint32_t seed = 0;  // The guest's identity follows from it.
  std::string hostname;
  std::string machine_id;
  std::string mac;
  std::string volume_serial;
  Millis timeout{};
  Millis window{};  // The timeout, and up to a tenth more, so that no sample can count on it.
  bool database = false;

  static Launch Plan(const Sample& sample, const Settings& settings, const Phase* phase = nullptr);
  // Puts the sample and the identity in place. Returns the SHA-256 of each file that it wrote.
  Expected<std::map<std::string, std::string>> Prepare(sandbox::Sandbox& guest,
                                                       const Sample& sample) const;
};

// The guest that `launch` names, or for the deep tier the same on the machine of `persona-deep`.
Expected<sandbox::SnapshotPtr> ResolveGuest(jobs::Context& context, const Launch& launch,
                                            Tier tier);
// The decoys that a guest's template lists, if it does.
Expected<std::vector<Decoy>> ReadDecoys(sandbox::Sandbox& guest);
// A number from 0 up to 1 that follows from the seed, and differs for each purpose.
double Draw(uint32_t seed, std::string_view purpose);

inline constexpr char kDeepBoard[] = "q35";

}  // namespace blastcell::detonate
