#pragma once
#include <optional>
#include <string>

#include "engine/sandbox/lag_monitor.h"
#include "jobs/firmware/device.h"
#include "jobs/job.h"

namespace blastcell::firmware {

enum class Stage { kKernel, kInit, kNetwork, kService };
const char* NameOf(Stage stage);

// Follows one booting device, and keeps us plugged into its LAN.
class Watch {
 public:
  // Times count from `start`.
  Watch(jobs::Context& context, sandbox::Sandbox& guest, Deadline start)
      : context_(&context), guest_(&guest), start_(start) {}

  // Returns true once the device is idle and no longer changes, or its init or its one program has
  // ended; false at the deadline or on a request to finish.
  // Time that `monitor` finds lost is not time in which the device was calm.
  Expected<bool> Settle(Deadline deadline, sandbox::LagMonitor& monitor);
  void Reach(Stage stage);  // Never goes back.

  [[nodiscard]] const device::Survey& survey() const { return survey_; }
  [[nodiscard]] const device::Interface& lan() const { return lan_; }  // No name: none.
  [[nodiscard]] bool has_own_wan() const;
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] double seconds() const { return seconds_; }  // Until that stage.
  [[nodiscard]] std::optional<double> http_seconds() const { return http_seconds_; }

 private:
  Status FollowLan();
  Status Knock();
  [[nodiscard]] double Elapsed() const;

  jobs::Context* context_;
  sandbox::Sandbox* guest_;
  Deadline start_;
  device::Survey survey_;
  device::Interface lan_;
  Stage stage_ = Stage::kKernel;
  double seconds_ = 0;
  std::optional<double> http_seconds_;
};

// Where a client finds a listener, given the device's address on the client's side. Empty if the
// listener is bound to another address.
std::string AddressFor(const device::Listener& listener, const std::string& side);

}  // namespace blastcell::firmware
