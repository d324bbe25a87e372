// Creating a sandbox, against `qemu -loadvm` from a qcow2 snapshot of the same guest.
#include <map>

#include "bench/bench.h"
#include "jobs/detonate/report.h"
#include "server/client/messages/server.h"

namespace blastcell::bench {
namespace {

constexpr char kFirstCommand[] = "echo ready";
constexpr int kIdleGuests = 10;

struct Timings {
  Samples ready;
  Samples first_command;
  std::map<std::string, Samples> phases;
};

Status TimeOurs(Bench& bench, bool use_slot, Timings& timings) {
  TRY(bench.Settle());
  api::Sandbox reply;
  const Deadline start = Now();
  const Box box = TRY(bench.Create({.use_slot = use_slot}, &reply));
  const double ready = MillisSince(start);
  TRY(box.Run(kFirstCommand));
  const double done = MillisSince(start);
  timings.ready.Add(ready);
  timings.first_command.Add(done);
  double rest = ready;
  for (const auto& [phase, millis] : reply.phases) {
    timings.phases[phase].Add(millis);
    rest -= millis;
  }
  timings.phases["api"].Add(rest);
  timings.phases["command"].Add(done - ready);
  return {};
}

Status TimeBaseline(Bench& bench, const Path& saved, Timings& timings) {
  TRY(bench.Settle());
  const Deadline start = Now();
  const auto vm = TRY(PlainVm::Load(bench.guest(), saved));
  timings.ready.Add(MillisSince(start));
  TRY(vm->Run(kFirstCommand));
  timings.first_command.Add(MillisSince(start));
  return {};
}

Status CompareCreates(Bench& bench, const Path& saved) {
  bench.progress("timing creates");
  Timings with_slot;
  Timings no_slot;
  Timings baseline;
  for (int round = 0; round < bench.Rounds(30); ++round) {
    TRY(TimeOurs(bench, true, with_slot));
    TRY(TimeOurs(bench, false, no_slot));
    TRY(TimeBaseline(bench, saved, baseline));
  }
  bench.Compare("create_ready", with_slot.ready, baseline.ready, "ms", 0.25);
  bench.Compare("create_ready_no_slot", no_slot.ready, baseline.ready, "ms", 0.6);
  bench.Compare("create_first_command", with_slot.first_command, baseline.first_command, "ms",
                0.25);
  for (const auto& [name, timings] :
       {std::pair{"phases_ms", &with_slot}, {"phases_no_slot_ms", &no_slot}}) {
    Values phases;
    for (const auto& [phase, samples] : timings->phases) phases[phase] = samples.Summary();
    bench.AddDetail(name, phases);
  }
  return {};
}

// Ours counts the server, its empty slots, and every warden and network helper.
Status CompareMemory(Bench& bench, const Path& saved) {
  bench.progress("measuring the memory of idle guests");
  const auto server = static_cast<pid_t>(TRY(bench.api.Get<api::ServerInfo>("/v1/server")).pid);
  double ours = 0;
  {
    std::vector<Box> boxes;
    boxes.reserve(kIdleGuests);
    for (int n = 0; n < kIdleGuests; ++n) boxes.push_back(TRY(bench.Create()));
    TRY(bench.Settle());
    std::this_thread::sleep_for(3s);
    ours = FamilyMemory(server);
  }
  TRY(bench.Settle());
  const TempFolder folder = TRY(TempFolder::Create(bench.scratch()));
  std::vector<std::unique_ptr<PlainVm>> vms;
  for (int n = 0; n < kIdleGuests; ++n) {
    const Path copy = folder.path() / Cat(n);
    TRY(RunTool({{"cp", saved, copy}}, kNever));
    vms.push_back(TRY(PlainVm::Load(bench.guest(), copy)));
  }
  std::this_thread::sleep_for(3s);
  double baseline = 0;
  for (const auto& vm : vms) baseline += FamilyMemory(vm->pid());
  bench.Compare("private_memory", Samples(ours / kIdleGuests), Samples(baseline / kIdleGuests),
                "MiB", 0.35);
  return {};
}

Status CompareDetonation(Bench& bench) {
  bench.progress("timing a trivial detonation and a cold boot");
  Samples ours;
  Samples baseline;
  const Path sample = bench.scratch() / "trivial.sh";
  for (int round = 0; round < std::min(bench.Rounds(5), 5); ++round) {
    // Each is new to the server, so that no stored report can stand in for a run.
    TRY(WriteFile(sample, Cat("#!/bin/sh\necho ", WallMillis(), "\n")));
    TRY(bench.Settle());
    const Deadline start = Now();
    const auto report = TRY(bench.CliJson<detonate::Report>({"detonate", sample}));
    ours.Add(MillisSince(start));
    TRY(bench.api.Delete("/v1/jobs/" + report.job.value_or("")));  // `doctor` runs in real labs.
    if (report.verdict != detonate::Verdict::kNoFindings) {
      return Fail(Fault::kLab, "the trivial sample did not get the verdict no_findings");
    }
    TRY(bench.Settle());
    baseline.Add(TRY(bench.ColdBoots(1)));
  }
  bench.Compare("detonate_overhead", ours, baseline, "ms", 0.3);
  return {};
}

}  // namespace

Status CoreSuite(Bench& bench) {
  bench.progress("booting and saving the baseline");
  const Path saved = bench.scratch() / "saved.qcow2";
  TRY(PlainVm::MakeDisk(bench.guest(), saved));
  {
    const auto vm = TRY(PlainVm::Boot(bench.guest(), saved));
    TRY(vm->WarmUp());
    TRY(vm->Save());
  }
  TRY(CompareCreates(bench, saved));
  TRY(CompareMemory(bench, saved));
  return CompareDetonation(bench);
}

}  // namespace blastcell::bench
