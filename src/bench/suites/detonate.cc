#include <algorithm>
#include <thread>

#include "base/text.h"
#include "bench/bench.h"
#include "jobs/detonate/report.h"
#include "jobs/detonate/runtimes.h"
#include "server/client/messages/server.h"

namespace blastcell::bench {
namespace {

constexpr int kParallelSamples = 2;

// Forks, executes, and makes and deletes files. It warms up first, and then prints the microseconds
// that its work takes.
constexpr char kBusySpecimen[] = R"(#!/bin/bash
work() { for ((i = 0; i < $1; i++)); do echo "$i" >/tmp/a; cp /tmp/a /tmp/b; rm /tmp/a /tmp/b; done; }
work $(($1 / 10 + 1)); start=${EPOCHREALTIME/./}; work "$1"; echo $((${EPOCHREALTIME/./} - start))
)";

Expected<double> AsMillis(const std::string& output) {
  const auto micros = ParseInteger(Trim(output));
  if (!micros) return Fail(Fault::kLab, "the specimen printed no time");
  return *micros / 1000.0;
}

Expected<double> InSandbox(Bench& bench, std::string_view prefix) {
  TRY(bench.Settle());
  const Box box = TRY(bench.Create({.template_ = detonate::kPersonaTemplate}));
  return box.Run(Cat(prefix, " bash -c ", ShellQuote(kBusySpecimen), " busy ", bench.Rounds(100)))
      .and_then(AsMillis);
}

Status CompareTracing(Bench& bench) {
  bench.progress("timing a specimen plain, under the tracer and under strace");
  const Path sample = bench.scratch() / "busy.sh";
  TRY(WriteFile(sample, kBusySpecimen));
  Samples ours;
  Samples baseline;
  for (int round = 0; round < std::min(bench.Rounds(5), 5); ++round) {
    TRY(bench.Settle());
    const detonate::Report report = TRY(bench.CliJson<detonate::Report>(
        {"detonate", "--user", "root", "--timeout", "600", sample, "--", Cat(bench.Rounds(100))}));
    const double traced = TRY(AsMillis(report.run.stdout_));
    const double plain = TRY(InSandbox(bench, ""));
    ours.Add(std::max(traced - plain, 0.0));
    baseline.Add(TRY(InSandbox(bench, "strace -f -o /dev/null")) - plain);
  }
  bench.Compare("tracing", ours, baseline, "ms", 0.33);
  return {};
}

// The memory that is a process's own, in MiB.
double PrivateMemory(pid_t pid) {
  const std::string status = ReadFile(Cat("/proc/", pid, "/status")).value_or("");
  const size_t at = status.find("RssAnon:");
  return at == std::string::npos ? 0 : std::strtod(&status[at + 8], nullptr) / 1024;
}

struct QueueCost {
  double millis = 0;
  double peak_mib = 0;  // Of the server. Guests are bounded by kParallelSamples.
};

// What one command costs for `count` samples that are new to the server.
Expected<QueueCost> RunQueue(Bench& bench, int count) {
  const TempFolder folder = TRY(TempFolder::Create(bench.scratch()));
  for (int n = 0; n < count; ++n) {
    TRY(WriteFile(folder.path() / Cat(n, ".sh"),
                  Cat("#!/bin/sh\necho ", WallMillis(), ' ', n, '\n')));
  }
  TRY(bench.Settle());
  const auto server = static_cast<pid_t>(TRY(bench.api.Get<api::ServerInfo>("/v1/server")).pid);
  QueueCost cost;
  {
    const std::jthread meter([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
        cost.peak_mib = std::max(cost.peak_mib, PrivateMemory(server));
      }
    });
    cost.millis = TRY(Time([&]() -> Status {
      TRY(RunCli({"detonate", "--jobs", Cat(kParallelSamples), "--fail-on", "inconclusive",
                  folder.path()}));
      return {};
    }));
  }
  return cost;
}

Status CompareQueue(Bench& bench) {
  // The first samples find VMMs waiting, and the last ones' clean-up comes after the command. In a
  // queue of a few, that would pass for a gain that the long queue lacks.
  const int count = std::max(bench.Rounds(100), 10);
  bench.progress(
      Cat("timing a queue of ", count, " samples, one ten times as long, and cold boots"));
  const QueueCost before = TRY(RunQueue(bench, count));
  const QueueCost longer = TRY(RunQueue(bench, 10 * count));
  const QueueCost after = TRY(RunQueue(bench, count));  // So that a drift of the host cancels out.
  const double short_millis = (before.millis + after.millis) / 2;
  bench.AddDetail("queue_samples", int64_t{count});
  bench.AddDetail("ten_times_the_queue_takes", longer.millis / short_millis);
  bench.AddDetail("queue_server_peak_mib", before.peak_mib);
  bench.AddDetail("ten_times_the_queue_server_peak_mib", longer.peak_mib);
  TRY(bench.Settle());
  const double boots = TRY(bench.ColdBoots(count, kParallelSamples));
  bench.Compare("queue", Samples(short_millis), Samples(boots), "ms", 0.05);
  return {};
}

}  // namespace

Status DetonateSuite(Bench& bench) {
  TRY(CompareTracing(bench));
  return CompareQueue(bench);
}

}  // namespace blastcell::bench
