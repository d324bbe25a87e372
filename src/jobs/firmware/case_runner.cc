#include "jobs/firmware/case_runner.h"

#include <algorithm>
#include <thread>

#include "base/guarded.h"
#include "base/text.h"
#include "base/wire.h"
#include "codec/codec.h"
#include "engine/sandbox/lag_monitor.h"
#include "jobs/firmware/judge/case.h"
#include "jobs/firmware/pattern.h"
#include "jobs/firmware/step.h"
#include "jobs/spread.h"
#include "jobs/turns.h"
#include "model/kernel_log.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxKeptBytes = 64 << 10;  // Of a value from a set-up step.
constexpr int kTriesOnASlowHost = 3;

Response ResponseOf(device::Answer::Kind kind) {
  switch (kind) {
    case device::Answer::Kind::kRefused:
      return Response::kRefused;
    case device::Answer::Kind::kSilent:
      return Response::kSilent;
    case device::Answer::Kind::kClosed:
      return Response::kClosed;
    case device::Answer::Kind::kAnswered:
      return Response::kAnswered;
    default:
      return Response::kUnreachable;
  }
}

CaseEvidence EvidenceIn(const device::Answer& answer) {
  CaseEvidence evidence = {.response = ResponseOf(answer.kind),
                           .head = answer.head,
                           .body = answer.body,
                           .file_exists = answer.file_exists,
                           .alive = answer.alive,
                           .stopped_listening = answer.stopped_listening,
                           .crashes = CrashesOf(answer.crashes)};
  if (answer.status >= 0) evidence.status = answer.status;
  return evidence;
}

// Where a device's services are.
struct Whereabouts {
  std::string lan_address;
  std::vector<uint16_t> tls_ports;
  void Fields(auto& field) { field(lan_address, tls_ports); }
};

Whereabouts WhereaboutsOf(const Booted& booted) {
  Whereabouts where = {booted.watch.lan().address};
  for (const Service& service : booted.services) {
    if (service.tls.value_or(false)) where.tls_ports.push_back(service.port);
  }
  return where;
}

Expected<device::Step> StepAt(const Whereabouts& where, const Case& one,
                              const std::vector<device::Pair>& kept) {
  device::Step step =
      TRY(StepFor(one, kept, one.from_wan ? network::kGuestAddress : where.lan_address));
  step.tls = one.tls.value_or(one.kind == CaseKind::kHttp &&
                              std::ranges::count(where.tls_ports, one.port) != 0);
  return step;
}

// All that another worker needs in order to run cases.
struct Frozen {
  std::string snapshot;
  Whereabouts where;
  std::vector<device::Pair> kept;
  network::Settings network;
  void Fields(auto& field) { field(snapshot, where, kept, network); }
};

bool WasCalled(network::Link& link, Deadline deadline) {
  for (;; std::this_thread::sleep_for(100ms)) {
    const model::Traffic traffic = link.Report();
    for (const model::CallbackRecord& callback : traffic.callbacks) {
      if (callback.reached || !callback.lookups.empty()) return true;
    }
    if (Now() > deadline) return false;
  }
}

class CaseRunner {
 public:
  CaseRunner(jobs::Context& context, const Frozen& frozen, sandbox::SnapshotPtr snapshot)
      : context_(context), frozen_(frozen), snapshot_(std::move(snapshot)) {}

  [[nodiscard]] CaseReport Run(const Case& one) const {
    const Deadline start = Now();
    const auto step = StepAt(frozen_.where, one, frozen_.kept);
    CaseOutcome outcome = {CaseResult::kSkipped, "the job was ended early"};
    if (context_.request() == model::Request::kNone) {
      outcome = step ? Decide(one, *step) : CaseOutcome{CaseResult::kSkipped, step.error().message};
    }
    CaseReport row = ReportCase(one, step ? step->payload : "", outcome);
    row.duration_ms = static_cast<uint64_t>(MillisSince(start));
    return row;
  }

 private:
  [[nodiscard]] CaseOutcome Decide(const Case& one, device::Step step) const {
    CaseOutcome outcome = Try(one, step);
    if (outcome.result == CaseResult::kError && !outcome.slowdown) outcome = Try(one, step);
    if (!outcome.is_fault()) return outcome;
    step.timeout_ms *= 2;
    return Confirm(std::move(outcome), Try(one, step));
  }

  // On a slow host, tries again with the other cases out of the way and a longer timeout.
  [[nodiscard]] CaseOutcome Try(const Case& one, const device::Step& step) const {
    device::Step stretched = step;
    for (int tries = 1;; ++tries) {
      auto evidence =
          turns_.Take(tries > 1, [&] { return Guarded([&] { return InFork(one, stretched); }); });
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

  [[nodiscard]] Expected<CaseEvidence> InFork(const Case& one, const device::Step& step) const {
    const jobs::GuestSpec spec = {.ttl = 1h + 3 * Millis(step.timeout_ms),
                                  .network = frozen_.network,
                                  .clock = {jobs::Clock::Policy::kBaked},
                                  .metadata = snapshot_->metadata};
    const jobs::Guest fork = TRY(jobs::StartGuest(context_, snapshot_, spec));
    sandbox::LagMonitor monitor({&*fork});
    CaseEvidence evidence = TRY(Observe(fork, one, step));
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

  [[nodiscard]] Expected<CaseEvidence> Observe(const jobs::Guest& fork, const Case& one,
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
  [[nodiscard]] Expected<CaseEvidence> WithoutAnswer(const jobs::Guest& fork,
                                                     const Error& error) const {
    const std::string panic = model::FindKernelPanic(ConsoleOf(*fork));
    if (error.fault == Fault::kGuestLost && !panic.empty()) return CaseEvidence{.panic = panic};
    if (error.fault != Fault::kTimeout) return Failure(error);
    // A fork that is wedged without any case says nothing about this one.
    const jobs::Guest control = TRY(jobs::StartPlannedGuest(context_, snapshot_, fork.plan()));
    const auto idle = Perform(*control, {.kind = CaseKind::kConnect, .watch = true});
    if (!idle) return Within("a fork of the device does not run", idle.error());
    return CaseEvidence{.wedged = true};
  }

  jobs::Context& context_;
  const Frozen& frozen_;
  sandbox::SnapshotPtr snapshot_;
  mutable jobs::Turns turns_;
};

// Adds what a set-up step keeps of its answer, or says why it cannot.
std::string Keep(const Case& step, const CaseEvidence& answer, std::vector<device::Pair>& kept) {
  for (const auto& [name, pattern] : step.keep) {
    const auto value = Search(pattern, Cat(answer.head, "\n", answer.body));
    if (!value) return "nothing matches " + pattern;
    if (value->size() > kMaxKeptBytes) {
      return Cat("`", name, "` is past the limit of ", FormatSize(kMaxKeptBytes));
    }
    kept.insert(kept.begin(), {name, *value});
  }
  return "";
}

}  // namespace

Expected<SetUpResult> SetUp(const Booted& booted, const CaseFile& file) {
  std::vector<device::Pair> kept;
  for (const Case& step : file.setup) {
    const auto made = StepAt(WhereaboutsOf(booted), step, kept);
    if (!made) return SetUpResult{.failure = made.error().message};
    const device::Answer answer = TRY(Perform(*booted.guest, *made));
    const CaseOutcome outcome = JudgeCase(step, EvidenceIn(answer));
    const std::string failure =
        outcome.result == CaseResult::kPassed ? Keep(step, outcome.evidence, kept) : outcome.reason;
    if (!failure.empty()) return SetUpResult{.failure = Cat(step.name, ": ", failure)};
  }
  return SetUpResult{.kept = std::move(kept)};
}

std::vector<CaseReport> RunCases(jobs::Context& context, const Settings& settings,
                                 const Booted& booted, const sandbox::SnapshotPtr& snapshot,
                                 const std::vector<device::Pair>& kept) {
  const std::vector<Case>& cases = settings.cases.cases;
  const Frozen frozen{snapshot->id, WhereaboutsOf(booted), kept, settings.network};
  const CaseRunner runner(context, frozen, snapshot);
  std::vector<std::optional<CaseReport>> rows(cases.size());
  const auto announce = [&](size_t n) {
    if (n % 50 != 0) return;
    context.Tell({.text = Cat("case ", n + 1, " of ", cases.size()),
                  .number = n + 1,
                  .total = cases.size()});
  };
  jobs::Tasks tasks = {.count = cases.size(), .threads = settings.cases_at_once};
  tasks.run = [&](size_t n) -> Status {
    announce(n);
    rows[n] = runner.Run(cases[n]);
    return {};
  };
  tasks.brief = [&] { return wire::Encode(frozen); };
  tasks.delegate = [&](size_t n, const jobs::Performer& remote) -> Status {
    if (context.request() != model::Request::kNone) {
      return Fail(Fault::kCancelled, "the job was ended early");
    }
    announce(n);
    const std::string answer = TRY(remote(Cat(n), context.work));
    CaseReport row = TRY(codec::Decode<CaseReport>(answer, "case"));
    if (row.result == CaseResult::kError) return Fail(Fault::kLab, row.reason);
    rows[n] = std::move(row);
    return {};
  };
  const Status spread = jobs::Spread(tasks, context.workers);

  const CaseOutcome not_run = {CaseResult::kError, spread ? "" : spread.error().message};
  std::vector<CaseReport> reports;
  reports.reserve(cases.size());
  for (size_t n = 0; n < cases.size(); ++n) {
    std::optional<CaseReport>& row = rows[n];
    reports.push_back(row ? std::move(*row) : ReportCase(cases[n], "", not_run));
  }
  return reports;
}

Status AssistWithCases(const Options& options, jobs::Context& context, const std::string& brief,
                       const jobs::TaskLoop& task_loop) {
  const Settings settings = TRY(ReadSettings(options, context.inputs));
  const Frozen frozen = TRY(wire::Decode<Frozen>(brief));
  const sandbox::SnapshotPtr snapshot = TRY(context.snapshots.Get(frozen.snapshot));
  TRY(context.lab.Fits(*snapshot));
  const CaseRunner runner(context, frozen, snapshot);
  task_loop(settings.cases_at_once,
            [&](const std::string& task, const Path&) -> Expected<std::string> {
              const Case& one = settings.cases.cases.at(ParseInteger(task).value_or(-1));
              return codec::Encode(runner.Run(one));
            });
  return {};
}

}  // namespace blastcell::firmware
