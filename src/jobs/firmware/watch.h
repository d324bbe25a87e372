#pragma once
#include <string>
#include <vector>

#include "engine/sandbox/lag_monitor.h"
#include "jobs/firmware/device.h"
#include "jobs/firmware/judge/boot.h"
#include "jobs/firmware/judge/goal.h"
#include "jobs/job.h"

namespace blastcell::firmware {

// Follows one booting device, records what changes, and keeps us plugged into its LAN.
class Watch {
 public:
  // Times count from `start`.
  Watch(jobs::Context& context, sandbox::Sandbox& guest, Goal goal, Deadline start)
      : context_(&context), guest_(&guest), goal_(std::move(goal)), start_(start) {}

  // Returns true once the device is idle and no longer changes, or its init or its one program has
  // ended. Returns false at the deadline, on a request to finish, or if it has been busy for
  // `patience` without any change, or for 3/5 of that since it met its goal. Time that `monitor`
  // finds lost is not time in which it was calm.
  Expected<bool> Settle(Deadline deadline, Millis patience, sandbox::LagMonitor& monitor);
  Status Glance();  // Looks once, and follows the LAN.
  void NotePortAnswered(bool with_http);
  void NoteNoInit() { has_init_ = false; }
  void NoteLanSupplied() { lan_is_ours_ = true; }

  [[nodiscard]] bool has_listened_for_web() const { return has_listened_for_web_; }
  [[nodiscard]] const device::Interface& lan() const { return lan_; }  // No name: none.
  [[nodiscard]] bool has_own_wan() const;
  [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }
  [[nodiscard]] Stage stage() const { return JudgeStage(observations_).stage; }

 private:
  Status FollowLan();
  Status Knock(Deadline deadline);
  [[nodiscard]] bool GoalIsMet() const;
  Expected<Millis> PatienceWithoutGoal();
  void Record();  // Adds `now_` to the observations, if it has changed.

  jobs::Context* context_;
  sandbox::Sandbox* guest_;
  Goal goal_;
  Deadline start_;
  bool has_init_ = true;
  bool lan_is_ours_ = false;
  bool has_listened_for_web_ = false;
  std::map<uint16_t, Service> answered_;  // By port.
  device::Survey survey_;
  device::Interface lan_;
  Observation now_;
  std::vector<Observation> observations_;
};

// Where a client finds a listener, given the device's address on the client's side. Empty if the
// listener is bound to another address.
std::string AddressFor(const device::Listener& listener, const std::string& side);

}  // namespace blastcell::firmware
