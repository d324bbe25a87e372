#include "jobs/firmware/retest.h"

#include "base/steady_clock.h"
#include "base/text.h"
#include "jobs/firmware/case_batch.h"
#include "jobs/firmware/fuzz/campaign.h"
#include "jobs/firmware/output/junit.h"

namespace blastcell::firmware {
namespace {

constexpr Millis kSnapshotLifetime = 24h;

bool Finishing(const jobs::Context& context) {
  return context.request() == model::Request::kFinish;
}

Expected<sandbox::SnapshotPtr> Freeze(jobs::Context& context, const Booted& booted) {
  TRY(HandOver(*booted.guest, booted.watch.lan()));
  const auto snapshot = TRY(booted.guest->Capture());
  snapshot->kept_for = sandbox::KeptFor::kJob;
  snapshot->expires_at = SteadyMillis() + kSnapshotLifetime.count();
  TRY(context.snapshots.Keep(snapshot));
  return snapshot;
}

Status TestSnapshot(jobs::Context& context, const Settings& settings, const std::string& id,
                    Report& report) {
  const sandbox::SnapshotPtr snapshot = TRY(context.snapshots.Get(id));
  if (snapshot->owner != context.owner) {
    return Fail(Fault::kBadInput, "snapshot ", Printable(id), " belongs to another key");
  }
  // A template's generation is the id of a snapshot, and a stand-in's the name of its part.
  if (!snapshot->lineage.generation.starts_with("system-")) {
    return Fail(Fault::kBadInput, "snapshot ", Printable(id), " is not of a booted firmware");
  }
  const jobs::GuestSpec spec = {
      .ttl = 2h, .network = settings.network, .clock = {jobs::Clock::Policy::kBaked}};
  jobs::Guest guest = TRY(jobs::StartGuest(context, snapshot, spec));
  report.environment.Add(guest.Environment());
  const Watch watch(context, *guest, {}, Now());
  Booted booted = {std::move(guest), watch};
  TRY(booted.watch.Glance());
  booted.survey = TRY(Look(*booted.guest, true));
  if (!booted.usable()) return Fail(Fault::kBadInput, "the device in that snapshot is off");
  // Only to learn which of the cases' ports speak TLS.
  std::erase_if(booted.survey.listeners, [&](const device::Listener& listener) {
    const auto asks = [&](const Case& one) {
      return one.kind == CaseKind::kHttp && one.port == listener.port && !one.tls;
    };
    return listener.port == 80 || (std::ranges::none_of(settings.cases.setup, asks) &&
                                   std::ranges::none_of(settings.cases.cases, asks));
  });
  booted.services = TRY(ProbeServices(*booted.guest, booted.watch, booted.survey, After(2min)));
  if (SetsNvram(settings.cases) && !booted.survey.nvram_used) {
    return Fail(Fault::kBadInput, "the cases set NVRAM, which that device has not read");
  }
  return FreezeAndTest(context, settings, booted, context.output, report);
}

}  // namespace

Expected<Report> Retest(jobs::Context& context, const Settings& settings, const std::string& id) {
  Report report;
  report.Begin(kJobName, report.environment);
  report.action = settings.options.action;
  report.from_snapshot = id;
  if (const Status done = TestSnapshot(context, settings, id, report); !done) {
    TRY(context.CheckCancelled());
    const Fault fault = done.error().fault;
    if (fault == Fault::kBadInput || fault == Fault::kNotFound) return Failure(done.error());
    report.MarkFailed(done.error().message);
  }
  return report;
}

Status FreezeAndTest(jobs::Context& context, const Settings& settings, const Booted& booted,
                     const Path& output, Report& report) {
  // A device whose boot was ended early may not be ready for its set-up, and runs no case anyway.
  FrozenDevice frozen = FrozenDevice::Of(booted, settings);
  const Expected<std::string> failure =
      Finishing(context) ? std::string() : SetUp(booted, settings.cases, frozen);
  frozen.snapshot = TRY(Freeze(context, booted))->id;
  report.snapshot.emplace(frozen.snapshot);
  if (!failure) return Within("set-up failed", failure.error());
  if (!failure->empty()) {
    report.MarkFailed("set-up failed: " + *failure);
    return {};
  }
  if (settings.cases.cases.empty()) return {};
  TRY(context.lab.Delete(booted.guest->id()));
  if (settings.options.action == Action::kFuzz) {
    TRY(Fuzz(context, settings, frozen, output, report));
  } else {
    const Deadline start = Now();
    report.cases = TRY(RunCases(context, settings, frozen));
    report.cases_ms = static_cast<uint64_t>(MillisSince(start));
  }
  for (const CaseReport& one : *report.cases) {
    if (one.result == CaseResult::kError || one.result == CaseResult::kSkipped) {
      report.MarkIncomplete("a case did not run: " + one.reason);
    }
  }
  return WriteFile(output / kJUnitFile, JUnit(report));
}

}  // namespace blastcell::firmware
