#pragma once
#include "engine/sandbox/lab.h"
#include "jobs/clock.h"
#include "jobs/job.h"

// The one way in which a job starts a guest.
namespace blastcell::jobs {

// What differs from one guest to the next.
struct GuestSpec {
  Millis ttl = 1h;
  network::Settings network = {.mode = "none"};
  Clock clock;                 // Clock::Policy::kBaked goes on from where a snapshot stopped.
  sandbox::Metadata metadata;  // The job's id is added.
  std::shared_ptr<sandbox::VmmPool> vmms;  // For a guest whose VMM may serve others of this job.
};

// A spec whose time has been fixed. Guests that are started from one plan agree on the time.
struct GuestPlan {
  sandbox::Options options;
  model::ClockPolicy clock_policy = model::ClockPolicy::kNow;
  int64_t clock_start = 0;  // The guest's time when the plan was made.

  // Sets the time of the guest and of its fake internet. A baked clock reads that of `baked_in`.
  void SetClock(const Clock& clock, const sandbox::SnapshotInfo& baked_in);
};

GuestPlan PlanGuest(const Context& context, GuestSpec spec, const sandbox::SnapshotInfo& baked_in);

// A job's running guest, which is deleted when this goes out of scope.
class Guest : public sandbox::ScopedSandbox {
 public:
  Guest(sandbox::Lab& lab, const sandbox::SandboxPtr& sandbox, GuestPlan plan);

  [[nodiscard]] const GuestPlan& plan() const { return plan_; }
  [[nodiscard]] std::weak_ptr<sandbox::Sandbox> weak() const { return weak_; }
  // For a report: the machine, its isolation, its network and its clock.
  [[nodiscard]] model::Environment Environment() const;

 private:
  std::weak_ptr<sandbox::Sandbox> weak_;
  GuestPlan plan_;
};

// These queue for up to ten minutes if the host is full, and tell the job's progress so.
Expected<Guest> StartGuest(const Context& context, const sandbox::SnapshotPtr& from,
                           GuestSpec spec);
Expected<Guest> StartPlannedGuest(const Context& context, const sandbox::SnapshotPtr& from,
                                  GuestPlan plan);
// From cold, as sandbox::Lab::Boot does.
Expected<Guest> BootGuest(const Context& context, const sandbox::Lineage& lineage,
                          const image::Image& disk, GuestPlan plan);

}  // namespace blastcell::jobs
