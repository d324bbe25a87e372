#pragma once
#include "jobs/firmware/settings.h"
#include "jobs/guest.h"

namespace blastcell::firmware {

// A guest with no network, in which guest/firmware/fwlab reads what an image holds.
class LabGuest {
 public:
  static Expected<LabGuest> Start(jobs::Context& context, const Settings& settings,
                                  const char* template_name);

  Status Send(const Path& file, const std::string& target) const;
  Status Shell(const std::string& command) const;  // As root.
  // Runs a Python module, which may write to /mnt. Returns its standard output, or nothing if the
  // job was asked to finish.
  [[nodiscard]] Expected<std::optional<std::string>> Run(std::vector<std::string> words) const;
  // Copies a file of /mnt. All of them together are bounded too.
  Status Fetch(const std::string& name, const Path& folder, uint64_t limit = UINT64_MAX);

  [[nodiscard]] model::Environment Environment() const { return guest_.Environment(); }

 private:
  LabGuest(jobs::Context& context, jobs::Guest guest, const UnpackLimits& limits);

  jobs::Context* context_;
  jobs::Guest guest_;
  int64_t timeout_seconds_;
  uint64_t room_;
};

}  // namespace blastcell::firmware
