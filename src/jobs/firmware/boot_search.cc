#include "jobs/firmware/boot_search.h"

#include <algorithm>
#include <list>
#include <set>

#include "engine/templates/base.h"
#include "jobs/firmware/judge/repairs.h"
#include "jobs/firmware/unpack.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxInits = 3;
constexpr Millis kLeastTimeForATry = 30s;
constexpr Millis kTimeForTheLastResort = 40s;

// Wherever there is hardware isolation, no emulator runs outside it.
Expected<StandIn::Mode> ModeFor(jobs::Context& context, const Settings& settings) {
  if (!settings.options.program.empty()) return StandIn::Mode::kUserMode;
  const sandbox::Platform platform = TRY(templates::ChoosePlatform(context.lab, context.progress));
  return platform.hardware_isolation || settings.options.nested ? StandIn::Mode::kNested
                                                                : StandIn::Mode::kDirect;
}

// All that is the same for each try.
Expected<device::Plan> BasicPlan(const jobs::Context& context, const Settings& settings,
                                 const Hints& hints, const StandIn& standin) {
  device::Plan plan = {.command_line = hints.command_line,
                       .executables = hints.executables,
                       .nvram_front = {hints.nvram_library},
                       .record_syscalls = settings.options.syscalls,
                       .program = settings.options.program};
  if (plan.program.empty()) plan.inits = hints.inits;
  std::ranges::transform(hints.nvram, std::back_inserter(plan.nvram), SplitSetting);
  for (const auto& [name, size] : hints.partitions) plan.partitions.push_back({name, size});
  for (const auto& [format, partition] : hints.mountable) {
    plan.mountable.push_back({format, partition.value_or(-1)});
  }
  if (settings.options.trust_ca) plan.authority = context.certificate;
  TRY(standin.Equip(
      plan, hints.uses_nvram || !settings.shims.nvram.empty() || SetsNvram(settings.cases)));
  return plan;
}

device::Plan WithShims(device::Plan plan, const Shims& shims) {
  if (!shims.init.empty() && plan.program.empty()) {
    // Those after it may follow it, if it is a script.
    plan.inits.erase(plan.inits.begin(), std::ranges::find(plan.inits, shims.init));
    if (plan.inits.empty()) plan.inits = {shims.init};
  }
  if (!shims.nvram_defaults) plan.nvram.clear();
  plan.nvram.insert(plan.nvram.end(), shims.nvram.begin(), shims.nvram.end());
  plan.unset_nvram_is_null = shims.unset_nvram_is_null;
  plan.files = shims.files;
  plan.models = shims.models;
  return plan;
}

// More is better.
auto ProgressOf(const Booted& booted) {
  return std::tuple(booted.MeetsGoal(), booted.usable(),
                    std::ranges::any_of(booted.services, &Service::answers),
                    std::min(booted.watch.stage(), Stage::kNetwork));
}

class BootSearch {
 public:
  BootSearch(jobs::Context& context, const Settings& settings, device::Plan plan, Goal goal)
      : context_(context),
        given_(settings.shims),
        plan_(std::move(plan)),
        goal_(std::move(goal)),
        timeout_(std::chrono::seconds(settings.options.timeout)) {}

  // `loaded` holds the device's files, and was started at `start`.
  Expected<Booted> Run(jobs::Guest loaded, Deadline start) {
    deadline_ = start + timeout_;
    guest_plan_ = loaded.plan();
    if (plan_.program.empty()) loaded_ = TRY(loaded->Capture());
    time_to_load_ = Now() - start;
    TRY(Try(given_, std::move(loaded)));
    const Deadline end = deadline_;
    if (best_.front().LeavesWebServerAlone()) deadline_ -= kTimeForTheLastResort;
    if (plan_.program.empty()) TRY(Improve());
    Booted best = std::move(best_.front());
    if (best.LeavesWebServerAlone() && !best.MeetsGoal() && Now() < end &&
        context_.request() == model::Request::kNone) {
      TRY(StartWebServerAlone(best, end, timeout_));
    }
    best.tries = tried_.size();
    std::erase(inits_, best.init);
    best.failed_inits = inits_;
    return best;
  }

 private:
  [[nodiscard]] bool IsDone() const {
    return best_.front().MeetsGoal() || !HasTimeFor(kLeastTimeForATry);
  }

  [[nodiscard]] bool HasTimeFor(Deadline::duration needed) const {
    return Now() + needed < deadline_ && context_.request() == model::Request::kNone;
  }

  Status Improve() {
    std::vector<std::string> others = given_.init.empty() ? plan_.inits : inits_;
    others.resize(std::min(others.size(), kMaxInits));
    TRY(TryRepairs());
    for (size_t n = 1; n < others.size() && !IsDone(); ++n) {
      // An init that has brought the network up is the right one.
      if (best_.front().usable() && best_.front().watch.stage() >= Stage::kNetwork) break;
      Shims shims = given_;
      shims.init = others[n];
      TRY(TryAgain(shims, others[n]));
    }
    return best_.front().MeetsGoal() ? Prune() : Status();
  }

  // One kind after another, each on top of those that did no harm, for as long as the device asks
  // for something new.
  Status TryRepairs() {
    Shims shims = best_.front().shims;
    device::Survey survey = best_.front().unaided;
    std::set<Repair> harmful;
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Repair kind : RepairsInOrder(survey)) {
        const Shims more = WithRepair(shims, kind, survey, goal_.web_server);
        if (more == shims || harmful.contains(kind) || IsDone()) continue;
        const std::optional<device::Survey> result = TRY(TryAgain(more, "more repairs"));
        if (!result) {
          harmful.insert(kind);
          continue;
        }
        std::tie(shims, survey, grew) = std::tuple(more, *result, true);
      }
    }
    return {};
  }

  // Leaves out each kind of repair that the goal does not need, as far as there is time.
  Status Prune() {
    const auto duration = last_duration_;
    for (const Repair kind : kRepairs) {
      const Shims fewer = WithoutRepair(best_.front().shims, kind, given_);
      if (std::ranges::count(tried_, fewer) != 0 || !HasTimeFor(duration * 3 / 2)) continue;
      is_pruning_ = true;
      TRY(TryAgain(fewer, "fewer repairs"));
    }
    return {};
  }

  Expected<std::optional<device::Survey>> TryAgain(const Shims& shims, const std::string& with) {
    context_.Tell({.text = "booting again with " + with});
    return Try(shims, TRY(jobs::StartPlannedGuest(context_, loaded_, guest_plan_)));
  }

  // Returns what the device then wanted, unless it did worse than the best try.
  Expected<std::optional<device::Survey>> Try(const Shims& shims, jobs::Guest guest) {
    const device::Plan plan = WithShims(plan_, shims);
    const Deadline start = Now();
    const Watch watch(context_, *guest, goal_, start - time_to_load_);
    Booted booted = {std::move(guest), watch, goal_, shims,
                     plan.inits.empty() ? "" : plan.inits[0]};
    tried_.push_back(shims);
    if (std::ranges::count(inits_, booted.init) == 0) inits_.push_back(booted.init);
    TRY(BootOnce(booted, plan, deadline_, timeout_));
    last_duration_ = Now() - start;
    if (!best_.empty() && ProgressOf(booted) < ProgressOf(best_.front())) return std::nullopt;
    const device::Survey survey = booted.unaided;
    if (best_.empty() || ProgressOf(booted) > ProgressOf(best_.front()) ||
        (is_pruning_ && booted.settled && !booted.ran_out_of_time)) {
      best_.clear();
      best_.push_back(std::move(booted));
    }
    return survey;
  }

  jobs::Context& context_;
  const Shims& given_;
  device::Plan plan_;
  Goal goal_;
  Millis timeout_;
  Deadline deadline_;
  jobs::GuestPlan guest_plan_;
  sandbox::SnapshotPtr loaded_;
  Deadline::duration time_to_load_{};
  Deadline::duration last_duration_{};
  std::list<Booted> best_;  // One, from the first try on.
  std::vector<Shims> tried_;
  std::vector<std::string> inits_;
  bool is_pruning_ = false;
};

}  // namespace

Expected<Booted> BootDevice(jobs::Context& context, const Settings& settings,
                            const Processor& processor, const Hints& hints, const Path& archive) {
  const Options& options = settings.options;
  const StandIn::Mode mode = TRY(ModeFor(context, settings));
  const StandIn standin = TRY(StandIn::Fetch(processor, mode, context.progress));
  const sandbox::SnapshotPtr lab = TRY(context.catalog.Resolve(kLabTemplate, context.progress));
  const jobs::GuestSpec spec = {.ttl = std::chrono::seconds(options.timeout) + 2h,
                                .network = settings.network,
                                .clock = settings.clock};
  const Goal goal = {static_cast<uint16_t>(options.wait_for.value_or(0)),
                     options.program.empty() && !options.wait_for ? hints.web_server : ""};
  BootSearch search(context, settings, TRY(BasicPlan(context, settings, hints, standin)), goal);
  context.Tell({.text = "booting " + processor.name});
  const Deadline start = Now();
  jobs::Guest guest = TRY(standin.Boot(context, jobs::PlanGuest(context, spec, *lab)));
  TRY(LoadDevice(*guest, archive, context.work / kBoardFile));
  Booted best = TRY(search.Run(std::move(guest), start));
  best.stand_in = TRY(standin.Describe(*best.guest));
  return best;
}

}  // namespace blastcell::firmware
