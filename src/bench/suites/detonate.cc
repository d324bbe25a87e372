#include <algorithm>

#include "base/text.h"
#include "bench/bench.h"
#include "detonate/launch.h"

namespace blastcell::bench {
namespace {

constexpr int kParallel = 2;

// Forks, executes, and makes and deletes files. It warms up first, and then prints the microseconds
// that its work takes.
constexpr char kSpecimen[] = R"(#!/bin/bash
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
  const Box box = TRY(bench.Create({{"template", detonate::kPersonaTemplate}}));
  return box.Run(Cat(prefix, " bash -c ", ShellQuote(kSpecimen), " busy ", bench.Rounds(100)))
      .and_then(AsMillis);
}

Status CompareTracing(Bench& bench) {
  bench.progress("timing a specimen plain, under the tracer and under strace");
  const Path sample = bench.scratch() / "busy.sh";
  TRY(WriteFile(sample, kSpecimen));
  Samples ours;
  Samples baseline;
  for (int round = 0; round < std::min(bench.Rounds(5), 5); ++round) {
    TRY(bench.Settle());
    const std::string text = TRY(bench.Cli({"detonate", "--json", "--user", "root", "--timeout",
                                            "600", sample, "--", Cat(bench.Rounds(100))}));
    const Json report = TRY(ParseJson(text));
    const double traced = TRY(AsMillis(Text(Member(report, "run"), "stdout")));
    const double plain = TRY(InSandbox(bench, ""));
    ours.Add(std::max(traced - plain, 0.0));
    baseline.Add(TRY(InSandbox(bench, "strace -f -o /dev/null")) - plain);
  }
  bench.Compare("tracing", ours, baseline, "ms", 0.33);
  return {};
}

// The milliseconds that one command takes for `count` samples that are new to the server.
Expected<double> TimeQueue(Bench& bench, int count) {
  const TempFolder folder = TRY(TempFolder::Create(bench.scratch()));
  for (int n = 0; n < count; ++n) {
    TRY(WriteFile(folder.path() / Cat(n, ".sh"),
                  Cat("#!/bin/sh\necho ", WallMillis(), ' ', n, '\n')));
  }
  TRY(bench.Settle());
  return Time([&]() -> Status {
    TRY(bench.Cli(
        {"detonate", "--jobs", Cat(kParallel), "--fail-on", "inconclusive", folder.path()}));
    return {};
  });
}

Status CompareQueue(Bench& bench) {
  const int count = std::max(bench.Rounds(100), kParallel);
  bench.progress(
      Cat("timing a queue of ", count, " samples, one ten times as long, and cold boots"));
  Samples ours;
  Samples baseline;
  const double short_queue = TRY(TimeQueue(bench, count));
  ours.Add(short_queue);
  bench.details()["queue_samples"] = count;
  bench.details()["ten_times_the_queue_takes"] = TRY(TimeQueue(bench, 10 * count)) / short_queue;
  TRY(bench.Settle());
  baseline.Add(TRY(bench.ColdBoots(count, kParallel)));
  bench.Compare("queue", ours, baseline, "ms", 0.2);
  return {};
}

}  // namespace

Status DetonateSuite(Bench& bench) {
  TRY(CompareTracing(bench));
  return CompareQueue(bench);
}

}  // namespace blastcell::bench
