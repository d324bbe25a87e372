#include "jobs/guest.h"

namespace blastcell::jobs {

void GuestPlan::SetClock(const Clock& clock, const sandbox::SnapshotInfo& baked_in) {
  const int64_t now = WallMillis();
  clock_policy = clock.policy;
  clock_start = now;
  if (clock.policy == Clock::Policy::kNow) return;
  clock_start = clock.policy == Clock::Policy::kBaked ? baked_in.guest_time : clock.date;
  options.clock = clock_start;
  options.network.clock_offset_ms = clock_start - now;
}

GuestPlan PlanGuest(const Context& context, GuestSpec spec, const sandbox::SnapshotInfo& baked_in) {
  GuestPlan plan = {.options = {.ttl = spec.ttl,
                                .metadata = std::move(spec.metadata),
                                .network = std::move(spec.network),
                                .patience = 10min,
                                .progress = context.progress,
                                .vmms = std::move(spec.vmms)}};
  plan.options.metadata["job"] = context.id;
  plan.SetClock(spec.clock, baked_in);
  return plan;
}

Guest::Guest(sandbox::Lab& lab, const sandbox::SandboxPtr& sandbox, GuestPlan plan)
    : ScopedSandbox(lab, sandbox), weak_(sandbox), plan_(std::move(plan)) {}

model::Environment Guest::Environment() const {
  model::Environment environment = (*this)->Environment();
  environment.clock_policy = plan_.clock_policy;
  environment.clock_start = FormatTime(plan_.clock_start);
  return environment;
}

Expected<Guest> StartGuest(const Context& context, const sandbox::SnapshotPtr& from,
                           GuestSpec spec) {
  return StartPlannedGuest(context, from, PlanGuest(context, std::move(spec), *from));
}

Expected<Guest> StartPlannedGuest(const Context& context, const sandbox::SnapshotPtr& from,
                                  GuestPlan plan) {
  const sandbox::SandboxPtr made = TRY(context.lab.Create(from, plan.options));
  return Guest(context.lab, made, std::move(plan));
}

Expected<Guest> BootGuest(const Context& context, const sandbox::Lineage& lineage,
                          const image::Image& disk, GuestPlan plan) {
  const sandbox::SandboxPtr made = TRY(context.lab.Boot(lineage, disk, plan.options));
  return Guest(context.lab, made, std::move(plan));
}

}  // namespace blastcell::jobs
