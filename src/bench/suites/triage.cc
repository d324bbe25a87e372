// The whole `triage` command on a baked version, against a cold boot for each attempt.
#include <algorithm>
#include <thread>
#include <utility>

#include "base/text.h"
#include "bench/bench.h"
#include "jobs/triage/report.h"
#include "server/client/messages/server.h"

namespace blastcell::bench {
namespace {

struct TriageCost {
  double millis = 0;
  double peak_mib = 0;  // Of the server and all its processes.
};

// Every attempt hits, so each also pays for its evidence.
Expected<TriageCost> MeasureTriage(Bench& bench, int attempts, int parallel) {
  const Path folder = bench.scratch() / "triage";
  TRY(MakeFolders(folder));
  TRY(WriteFile(folder / "poc.sh", "echo >/tmp/hit\n"));
  TRY(WriteFile(folder / "triage.toml",
                Cat("id = 'bench'\npoc = 'poc.sh'\ncommand = '. {poc}'\nversions = ['1']\n",
                    "attempts = ", attempts, "\nparallel = ", parallel, "\nkeep_hours = 1\n",
                    "target = { cpus = 1 }\noracle = { file = '/tmp/hit' }\n")));
  const auto server = TRY(bench.CliJson<api::ServerInfo>({"start"}));
  TRY(bench.Settle());
  TriageCost cost;
  triage::Report report;
  {
    const std::jthread meter([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        cost.peak_mib = std::max(cost.peak_mib, FamilyMemory(static_cast<pid_t>(server.pid)));
        std::this_thread::sleep_for(500ms);
      }
    });
    const Deadline start = Now();
    report = TRY(bench.CliJson<triage::Report>({"triage", folder / "triage.toml"}));
    cost.millis = MillisSince(start);
  }
  TRY(bench.api.Delete("/v1/jobs/" + report.job.value_or("")));
  if (report.versions.empty() || std::cmp_not_equal(report.versions[0].hits, attempts)) {
    return Fail(Fault::kLab, "not every attempt hit: ", Join(report.problems, "; "));
  }
  return cost;
}

}  // namespace

Status TriageSuite(Bench& bench) {
  const int attempts = bench.Rounds(50);
  const int parallel = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  bench.progress("baking the target");
  TRY(MeasureTriage(bench, 1, 1));
  bench.progress(Cat("timing ", attempts, " and ", 10 * attempts, " attempts"));
  const TriageCost few = TRY(MeasureTriage(bench, attempts, parallel));
  const TriageCost many = TRY(MeasureTriage(bench, 10 * attempts, parallel));
  bench.progress(Cat("timing ", attempts, " cold boots"));
  TRY(bench.Settle());
  const double boots = TRY(bench.ColdBoots(attempts, parallel));
  bench.Compare("triage_attempts", Samples(few.millis), Samples(boots), "ms", 0.035);
  bench.Compare("ten_times_the_attempts", Samples(many.millis), Samples(few.millis), "ms", 11);
  bench.Compare("memory_at_ten_times", Samples(many.peak_mib), Samples(few.peak_mib), "MiB", 1.25);
  bench.AddDetail("attempts", int64_t{attempts});
  bench.AddDetail("parallel", int64_t{parallel});
  return {};
}

}  // namespace blastcell::bench
