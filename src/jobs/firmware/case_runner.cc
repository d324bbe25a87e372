#include "jobs/firmware/case_runner.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "base/guarded.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "base/wire.h"
#include "codec/json.h"
#include "engine/sandbox/lag_monitor.h"
#include "jobs/firmware/pattern.h"
#include "jobs/firmware/step.h"
#include "jobs/turns.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

using Heard = device::Answer::Kind;
using Kind = device::Step::Kind;

constexpr size_t kMaxKeptBytes = 64 << 10;  // Of a value from a set-up step.
constexpr size_t kEndOfHeadBytes = 4;       // The empty line between an HTTP head and its body.

constexpr int kTriesOnASlowHost = 3;
constexpr double kMaxStretch = 8;    // Of a timeout, on a slow host.
constexpr double kFairShare = 0.75;  // Of a timeout, that the device must have had to itself.

struct Outcome {
  std::string result;
  std::string reason;
  device::Answer answer;
  // For an error because the lab did not keep up: how many times slower the device ran.
  double slowdown = 0;
  [[nodiscard]] bool is_fault() const {
    return result == "crashed" || result == "hung" || result == "panicked";
  }
};

std::string Unmet(const Case& one, const device::Answer& answer) {
  const Expectation& expect = one.expect;
  if (answer.kind <= Heard::kRefused && one.kind != Kind::kUdp) {
    return answer.kind == Heard::kRefused ? "the connection was refused"
                                          : "the port is unreachable";
  }
  if (expect.status && *expect.status != answer.status) {
    return Cat("the status is ", answer.status < 0 ? "missing" : Cat(answer.status), ", not ",
               *expect.status);
  }
  if (!expect.body.empty() && !Search(expect.body, answer.body)) {
    return "the body does not match " + expect.body;
  }
  if (!expect.file.empty() && !answer.file_exists) return expect.file + " does not exist";
  return "";
}

Outcome Judge(const Case& one, const device::Answer& answer) {
  if (!answer.crashes.empty()) {
    const device::Crash& crash = answer.crashes[0];
    return {"crashed", Cat(crash.process.substr(0, 64), " died of signal ", crash.signal), answer};
  }
  if (!answer.alive) return {"crashed", "the device's init ended", answer};
  if (answer.stopped_listening) return {"crashed", "the port no longer listens", answer};
  // A raw protocol may well have no answer.
  if (answer.kind == Heard::kSilent && (one.kind == Kind::kHttp || one.kind == Kind::kCommand)) {
    return {"hung", "there was no answer in time", answer};
  }
  const std::string unmet = Unmet(one, answer);
  return {unmet.empty() ? "passed" : "unmet", unmet, answer};
}

// Whether the outcome may be due to the step's timeout.
bool RanOutOfTime(const Case& one, const Outcome& outcome) {
  if (outcome.result != "unmet") return outcome.result == "hung";
  return outcome.answer.kind == Heard::kSilent || outcome.answer.kind == Heard::kUnreachable ||
         one.kind == Kind::kTcp || !one.expect.callback.empty();
}

std::string AddressOf(const std::string& lan_address, const Case& one) {
  return one.from_wan ? network::kGuestAddress : lan_address;
}

// All that another worker needs in order to run cases.
struct Frozen {
  std::string snapshot;
  std::string lan_address;
  std::vector<device::Pair> kept;
  network::Settings network;
  void Fields(auto& field) { field(snapshot, lan_address, kept, network); }
};

bool WasCalled(network::Link& link, Deadline deadline) {
  for (;; std::this_thread::sleep_for(100ms)) {
    const Json report = codec::ToJson(link.Report());
    for (const Json& callback : Member(report, "callbacks")) {
      if (Flag(callback, "reached") || !Member(callback, "lookups").empty()) return true;
    }
    if (Now() > deadline) return false;
  }
}

Json RowFor(const Case& one, const device::Step& step, const Outcome& outcome) {
  const device::Answer& answer = outcome.answer;
  Json row = {{"name", one.name},
              {"result", outcome.result},
              {"reason", ValidUtf8(outcome.reason)},
              {"confirmed", nullptr},
              {"status", answer.status < 0 ? Json() : Json(answer.status)},
              {"body", report::Shorten(Printable(answer.body.substr(0, 400), true), 200)},
              {"body_sha256", Sha256(answer.body)},
              {"crashes", ToJson(answer.crashes)},
              {"duration_ms", 0}};
  if (answer.head.size() + answer.body.size() + kEndOfHeadBytes >= device::kMaxBodyBytes) {
    row["body_cut"] = true;
  }
  if (outcome.result != "passed") {
    row["request"] = report::Shorten(Printable(step.payload), 300);
    row["request_base64"] = Base64(step.payload);
  }
  return row;
}

class Runner {
 public:
  Runner(jobs::Context& context, const Frozen& frozen, sandbox::SnapshotPtr snapshot)
      : context_(context), frozen_(frozen), snapshot_(std::move(snapshot)) {}

  [[nodiscard]] Json Run(const Case& one) const {
    const Deadline start = Now();
    const auto made = StepFor(one, frozen_.kept, AddressOf(frozen_.lan_address, one));
    device::Step step = made.value_or(device::Step());
    const bool wanted = context_.request() == model::Request::kNone;
    Outcome outcome = {"skipped",
                       made || !wanted ? "the job was ended early" : made.error().message};
    if (made && wanted) outcome = Try(one, step);
    if (outcome.result == "error" && outcome.slowdown == 0) outcome = Try(one, step);
    Json confirmed;
    if (outcome.is_fault()) {
      step.timeout_ms *= 2;  // A slow device must not pass for one that hangs.
      const Outcome second = Try(one, step);
      confirmed = second.result == outcome.result;
      if (outcome.result == "hung" && !second.is_fault()) {
        outcome = second;
        confirmed = nullptr;
      }
    }
    Json row = RowFor(one, step, outcome);
    row["confirmed"] = confirmed;
    row["duration_ms"] = static_cast<int64_t>(MillisSince(start));
    return row;
  }

 private:
  [[nodiscard]] Outcome Try(const Case& one, const device::Step& step) const {
    device::Step stretched = step;
    for (int tries = 1;; ++tries) {
      const auto outcome = turns_.Take(tries > 1, [&] {
        return Guarded([&] { return InFork(one, stretched, Millis(step.timeout_ms)); });
      });
      if (!outcome) return {"error", outcome.error().message};
      if (outcome->slowdown == 0 || tries == kTriesOnASlowHost ||
          context_.request() != model::Request::kNone) {
        return *outcome;
      }
      stretched.timeout_ms =
          static_cast<uint32_t>(step.timeout_ms * std::min(1.25 * outcome->slowdown, kMaxStretch));
    }
  }

  // `due` is the time that the device must really have had before its silence counts.
  [[nodiscard]] Expected<Outcome> InFork(const Case& one, const device::Step& step,
                                         Millis due) const {
    sandbox::Options options = {.ttl = 1h + 3 * Millis(step.timeout_ms),
                                .metadata = snapshot_->metadata,
                                .network = frozen_.network,
                                .patience = 10min,
                                .progress = context_.progress};
    options.metadata["job"] = context_.id;
    options.clock = snapshot_->guest_time;
    options.network.clock_offset_ms = snapshot_->guest_time - WallMillis();
    const sandbox::ScopedSandbox fork(context_.lab, TRY(context_.lab.Create(snapshot_, options)));
    sandbox::LagMonitor monitor({&*fork});
    const Outcome outcome = TRY(Observe(*fork, one, step, options));
    if (outcome.result == "crashed" || outcome.result == "panicked") return outcome;
    const model::Lag lag = monitor.Read();
    const double speed =
        1 - static_cast<double>(lag.Lost().count()) / std::max(lag.elapsed(), 1ms).count();
    const bool used_network = !lag.Stall(true).empty() && sandbox::UsedNetwork(*fork);
    const bool waited = RanOutOfTime(one, outcome);
    std::string cause = waited ? lag.Stall(used_network) : lag.Starvation(used_network);
    if (cause.empty() && waited && speed * step.timeout_ms < kFairShare * due.count()) {
      cause = Cat("the device waited for the host during ", model::InSeconds(lag.Lost()), " of ",
                  model::InSeconds(lag.elapsed()));
    }
    if (cause.empty()) return outcome;
    return Outcome{"error", model::FellBehind(cause), {}, 1 / std::max(speed, 1 / kMaxStretch)};
  }

  [[nodiscard]] Expected<Outcome> Observe(sandbox::Sandbox& fork, const Case& one,
                                          const device::Step& step,
                                          const sandbox::Options& options) const {
    const std::string& callback = one.expect.callback;
    const std::shared_ptr<network::Link> link = fork.Network();
    if (!link) return Fail(Fault::kLab, "the case's sandbox was taken away");
    if (!callback.empty()) TRY(link->AddCallback({callback}));
    const Deadline deadline = After(Millis(step.timeout_ms));
    const auto answer = Perform(fork, step);
    if (!answer) {
      const std::string panic = PanicIn(ConsoleOf(fork));
      if (answer.error().fault == Fault::kGuestLost && !panic.empty())
        return Outcome{"panicked", panic};
      if (answer.error().fault != Fault::kTimeout) return Failure(answer.error());
      // A fork that is wedged without any case says nothing about this one.
      const sandbox::ScopedSandbox control(context_.lab,
                                           TRY(context_.lab.Create(snapshot_, options)));
      const auto idle = Perform(*control, {.kind = Kind::kConnect, .watch = true});
      if (!idle) return Within("a fork of the device does not run", idle.error());
      return Outcome{"hung", "the device is wedged"};
    }
    const Outcome outcome = Judge(one, *answer);
    if (outcome.result == "passed" && !callback.empty() && !WasCalled(*link, deadline)) {
      return Outcome{"unmet", callback + " was not contacted", *answer};
    }
    return outcome;
  }

  jobs::Context& context_;
  const Frozen& frozen_;
  sandbox::SnapshotPtr snapshot_;
  mutable jobs::Turns turns_;
};

}  // namespace

Expected<std::vector<device::Pair>> SetUp(const Booted& booted, const CaseFile& file) {
  std::vector<device::Pair> kept;
  for (const Case& step : file.setup) {
    const device::Step made = TRY(StepFor(step, kept, AddressOf(booted.watch.lan().address, step)));
    const auto answer = TRY(Perform(*booted.guest, made));
    const Outcome outcome = Judge(step, answer);
    if (outcome.result != "passed") return Fail(Fault::kBadInput, step.name, ": ", outcome.reason);
    for (const auto& [name, pattern] : step.keep) {
      const auto value = Search(pattern, Cat(answer.head, "\n", answer.body));
      if (!value) return Fail(Fault::kBadInput, step.name, ": nothing matches ", pattern);
      if (value->size() > kMaxKeptBytes) {
        return Fail(Fault::kBadInput, step.name, ": `", name, "` is past the limit of ",
                    FormatSize(kMaxKeptBytes));
      }
      kept.insert(kept.begin(), {name, *value});
    }
  }
  return kept;
}

Json RunCases(jobs::Context& context, const Settings& settings, const Booted& booted,
              const sandbox::SnapshotPtr& snapshot, const std::vector<device::Pair>& kept) {
  const std::vector<Case>& cases = settings.cases.cases;
  const Frozen frozen{snapshot->id, booted.watch.lan().address, kept, booted.options.network};
  const Runner runner(context, frozen, snapshot);
  std::vector<Json> rows(cases.size());
  std::atomic<size_t> next = 0;
  const auto run = [&](const jobs::Performer& remote) -> Status {
    for (size_t n = next++; n < cases.size(); n = next++) {
      if (n % 50 == 0) context.progress(Cat("case ", n + 1, " of ", cases.size()));
      if (remote && context.request() == model::Request::kNone) {
        rows[n] = remote(Cat(n), context.work).and_then(ParseJson).value_or(Json());
        if (rows[n].is_object() && Text(rows[n], "result") != "error") continue;
      }
      rows[n] = runner.Run(cases[n]);
      if (remote) break;
    }
    return {};
  };
  std::mutex mutex;
  Status status;
  const auto work = [&](const jobs::Performer& remote) {
    const Status ran = Guarded([&] { return run(remote); });
    const std::lock_guard lock(mutex);
    if (!ran) status = ran;
  };
  {
    const jobs::WorkerPool::Offer offer{cases.size(), [&] { return wire::Encode(frozen); }, work};
    const auto helpers = context.workers != nullptr ? context.workers->Distribute(offer) : nullptr;
    std::vector<std::jthread> workers(settings.jobs);
    for (std::jthread& worker : workers) worker = std::jthread(work, nullptr);
  }
  for (size_t n = 0; n < rows.size() && !status; ++n) {
    if (!rows[n].is_object()) rows[n] = RowFor(cases[n], {}, {"error", status.error().message});
  }
  return rows;
}

Status AssistWithCases(jobs::Context& context, const std::string& brief,
                       const jobs::TaskLoop& task_loop) {
  const Settings settings = TRY(ReadSettings(context.options, context.inputs));
  const Frozen frozen = TRY(wire::Decode<Frozen>(brief));
  const sandbox::SnapshotPtr snapshot = TRY(context.snapshots.Get(frozen.snapshot));
  TRY(context.lab.Fits(*snapshot));
  const Runner runner(context, frozen, snapshot);
  task_loop(settings.jobs, [&](const std::string& task, const Path&) -> Expected<std::string> {
    return Dump(runner.Run(settings.cases.cases.at(ParseInteger(task).value_or(-1))));
  });
  return {};
}

}  // namespace blastcell::firmware
