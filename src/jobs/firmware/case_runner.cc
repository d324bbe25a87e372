#include "jobs/firmware/case_runner.h"

#include <thread>

#include "base/guarded.h"
#include "engine/sandbox/lag_monitor.h"
#include "model/kernel_log.h"

namespace blastcell::firmware {
namespace {

constexpr int kTriesOnASlowHost = 3;

bool WasCalled(network::Link& link, Deadline deadline) {
  for (;; std::this_thread::sleep_for(100ms)) {
    const model::Traffic traffic = link.Report();
    for (const model::CallbackRecord& callback : traffic.callbacks) {
      if (callback.reached || !callback.lookups.empty()) return true;
    }
    if (Now() > deadline) return false;
  }
}

}  // namespace

Expected<std::unique_ptr<CaseRunner>> CaseRunner::Open(jobs::Context& context,
                                                       const Options& options,
                                                       const FrozenDevice& frozen) {
  sandbox::SnapshotPtr snapshot = TRY(context.snapshots.Get(frozen.snapshot));
  TRY(context.lab.Fits(*snapshot));
  return std::unique_ptr<CaseRunner>(new CaseRunner(context, frozen, std::move(snapshot), options));
}

CaseRunner::CaseRunner(jobs::Context& context, FrozenDevice frozen, sandbox::SnapshotPtr snapshot,
                       const Options& options)
    : context_(context),
      frozen_(std::move(frozen)),
      snapshot_(std::move(snapshot)),
      vmms_(std::make_shared<sandbox::VmmPool>(sandbox::VmmPool::Settings{
          .with_coverage = options.action == Action::kFuzz && !options.blind.value_or(false),
          .rewinds = options.rewind.value_or(true)})) {}

CaseReport CaseRunner::RunUnlessEnded(const Case& one) const {
  if (context_.request() == model::Request::kNone) return Run(one);
  const std::string request = frozen_.StepOf(one).value_or(device::Step()).payload;
  return ReportCase(one, request, {CaseResult::kSkipped, "the job was ended early"});
}

CaseReport CaseRunner::Run(const Case& one) const {
  const Deadline start = Now();
  const auto step = frozen_.StepOf(one);
  const CaseOutcome outcome =
      step ? Decide(one, *step) : CaseOutcome{CaseResult::kSkipped, step.error().message};
  CaseReport row = ReportCase(one, step ? step->payload : "", outcome);
  row.duration_ms = static_cast<uint64_t>(MillisSince(start));
  return row;
}

CaseOutcome CaseRunner::Decide(const Case& one, device::Step step) const {
  CaseOutcome outcome = Try(one, step, true);
  if (outcome.result == CaseResult::kError && !outcome.slowdown) outcome = Try(one, step, false);
  if (!outcome.is_fault()) return outcome;
  step.timeout_ms *= 2;
  return Confirm(std::move(outcome), Try(one, step, false));
}

// On a slow host, tries again with the other cases out of the way and a longer timeout.
CaseOutcome CaseRunner::Try(const Case& one, const device::Step& step, bool may_rewind) const {
  device::Step stretched = step;
  const auto run = [&]() -> Expected<CaseEvidence> {
    const jobs::Guest fork = TRY(Fork(Millis(stretched.timeout_ms), may_rewind));
    return InFork(fork, one, stretched);
  };
  for (int tries = 1;; ++tries) {
    auto evidence = turns_.Take(tries > 1, [&] { return Guarded(run); });
    if (!evidence) return {CaseResult::kError, evidence.error().message};
    evidence->timing.due_ms = step.timeout_ms;
    CaseOutcome outcome = JudgeCase(one, *evidence);
    if (!outcome.slowdown || tries == kTriesOnASlowHost ||
        context_.request() != model::Request::kNone) {
      return outcome;
    }
    stretched.timeout_ms =
        static_cast<uint32_t>(step.timeout_ms * std::min(1.25 * *outcome.slowdown, kMaxStretch));
  }
}

Expected<jobs::Guest> CaseRunner::Fork(Millis timeout, bool may_rewind) const {
  return jobs::StartGuest(context_, snapshot_,
                          {.ttl = 1h + 3 * timeout,
                           .network = frozen_.network,
                           .clock = {jobs::Clock::Policy::kBaked},
                           .metadata = snapshot_->metadata,
                           .vmms = may_rewind ? vmms_ : nullptr});
}

Expected<CaseEvidence> CaseRunner::RunOnce(const Case& one, const device::Step& step,
                                           std::string* coverage) const {
  const jobs::Guest fork = TRY(Fork(Millis(step.timeout_ms), true));
  CaseEvidence evidence = TRY(Observe(fork, one, step));
  if (coverage != nullptr) *coverage = TRY(fork->Coverage());
  return evidence;
}

Expected<CaseEvidence> CaseRunner::InFork(const jobs::Guest& fork, const Case& one,
                                          const device::Step& step) const {
  sandbox::LagMonitor monitor({&*fork});
  CaseEvidence evidence = TRY(Observe(fork, one, step));
  evidence.rewound = fork->Describe().rewound;
  if (!evidence.panic.empty()) return evidence;
  const model::Lag lag = monitor.Read();
  const bool used_network = !lag.Stall(true).empty() && sandbox::UsedNetwork(*fork);
  evidence.timing = {.timeout_ms = step.timeout_ms,
                     .elapsed_ms = lag.elapsed().count(),
                     .lost_ms = lag.Lost().count(),
                     .stall = lag.Stall(used_network),
                     .starvation = lag.Starvation(used_network)};
  return evidence;
}

Expected<CaseEvidence> CaseRunner::Observe(const jobs::Guest& fork, const Case& one,
                                           const device::Step& step) const {
  const std::string& callback = one.expect.callback;
  const std::shared_ptr<network::Link> link = fork->Network();
  if (!link) return Fail(Fault::kLab, "the case's sandbox was taken away");
  if (!callback.empty()) TRY(link->AddCallback({callback}));
  const Deadline deadline = After(Millis(step.timeout_ms));
  const auto answer = Perform(*fork, step);
  if (!answer) return WithoutAnswer(fork, answer.error());
  CaseEvidence evidence = EvidenceIn(*answer);
  // Waiting is worth its time only if nothing else has decided the case.
  if (!callback.empty() && JudgeCase(one, evidence).result == CaseResult::kPassed) {
    evidence.called_back = WasCalled(*link, deadline);
  }
  return evidence;
}

// Tells a device that broke from a lab that did.
Expected<CaseEvidence> CaseRunner::WithoutAnswer(const jobs::Guest& fork,
                                                 const Error& error) const {
  const std::string panic = model::FindKernelPanic(ConsoleOf(*fork));
  if (error.fault == Fault::kGuestLost && !panic.empty()) return CaseEvidence{.panic = panic};
  if (error.fault != Fault::kTimeout) return Failure(error);
  // A fork that is wedged without any case says nothing about this one.
  const jobs::Guest control = TRY(Fork(0ms, false));
  const auto idle = Perform(*control, {.kind = CaseKind::kConnect, .watch = true});
  if (!idle) return Within("a fork of the device does not run", idle.error());
  return CaseEvidence{.wedged = true};
}

}  // namespace blastcell::firmware
