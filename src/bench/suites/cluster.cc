// Forks on a host that lacks the snapshot, four workers against one, and what a job costs NATS.
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "bench/bench.h"
#include "bench/local_cluster.h"
#include "jobs/detonate/options.h"
#include "jobs/template/job.h"
#include "server/client/messages/jobs.h"

namespace blastcell::bench {
namespace {

constexpr int kWorkers = 4;
constexpr int kSampleSeconds = 12;
// What the estimate assumes of a worker.
constexpr int kSlots = 16;
constexpr int kJobSeconds = 60;

// Adds the time until the agent has answered.
Expected<Box> TimeCreate(client::Client& api, api::SandboxRequest request, Samples& times) {
  request.ttl_seconds = 3600;
  const Deadline start = Now();
  const auto reply = TRY(api.Post<api::Sandbox>("/v1/sandboxes", request));
  times.Add(MillisSince(start));
  return Box(api, reply.id);
}

Expected<std::string> DirtySnapshot(client::Client& api) {
  Samples ignored;
  const Box parent = TRY(TimeCreate(api, {}, ignored));
  TRY(parent.Run(kMakeDirty));
  return parent.Snapshot();
}

struct ColdFork {
  Samples times;
  Samples mebibytes;
};

Status ForkOnANewWorker(LocalCluster& cluster, const std::string& snapshot, bool stream,
                        ColdFork& fork) {
  const std::string name = NewId("cold");
  TRY(cluster.AddWorker(name, stream));
  {
    const Box child =
        TRY(TimeCreate(cluster.api(), {.from_snapshot = snapshot, .worker = name}, fork.times));
    // The first figures that count the sandbox; they may be a moment later than its answer.
    cluster::WorkerStatus worker;
    while ((worker = TRY(cluster.DescribeWorker(name))).sandboxes == 0) {
      std::this_thread::sleep_for(10ms);
    }
    fork.mebibytes.Add(static_cast<double>(worker.fetched_bytes) / (1 << 20));
    TRY(child.Run("sleep 3"));  // Time to record the working set.
  }
  return cluster.RemoveWorker(name);
}

Status CompareForks(Bench& bench, LocalCluster& cluster) {
  bench.progress("timing forks on workers with a cold cache, streamed and downloaded whole");
  const std::string snapshot = TRY(DirtySnapshot(cluster.api()));
  ColdFork first;
  ColdFork streamed;
  ColdFork whole;
  TRY(ForkOnANewWorker(cluster, snapshot, true, first));
  for (int round = 0; round < bench.Rounds(5); ++round) {
    TRY(ForkOnANewWorker(cluster, snapshot, true, streamed));
    TRY(ForkOnANewWorker(cluster, snapshot, false, whole));
  }
  bench.Compare("cross_host_fork", streamed.times, whole.times, "ms", 0.4);
  bench.Compare("cross_host_fork_bytes", streamed.mebibytes, whole.mebibytes, "MiB", 0.25);
  bench.progress(Cat("streamed ", codec::Encode(streamed.times.Summary()), " ms, whole ",
                     codec::Encode(whole.times.Summary()), " ms"));
  bench.AddDetail("fork_with_no_working_set_ms", Rounded(first.times.Median()));

  bench.progress("timing forks on a worker with a warm cache, and on a single host");
  const std::string local_snapshot = TRY(DirtySnapshot(bench.api));
  TRY(cluster.AddWorker("warm"));
  Samples warm;
  Samples local;
  Samples ignored;
  for (int round = -2; round < 4 * bench.Rounds(5); ++round) {
    const api::SandboxRequest there{.from_snapshot = snapshot, .worker = "warm"};
    TRY(TimeCreate(cluster.api(), there, round < 0 ? ignored : warm));
    std::this_thread::sleep_for(400ms);  // Both get the same time to refill their slots.
    TRY(TimeCreate(bench.api, {.from_snapshot = local_snapshot}, round < 0 ? ignored : local));
    std::this_thread::sleep_for(400ms);
  }
  bench.Compare("warm_cross_host_fork", warm, local, "ms", 1.5);
  TRY(bench.api.Delete("/v1/snapshots/" + local_snapshot));
  return cluster.RemoveWorker("warm");
}

// The seconds from the first submission to the last report.
Expected<double> RunQueue(client::Client& api, int count, const model::Submission& submission,
                          const std::string& text) {
  const Deadline start = Now();
  std::vector<std::string> jobs;
  for (int n = 0; n < count; ++n) {
    const std::string upload = TRY(api.Post<api::Upload>("/v1/uploads")).id;
    api::JobRequest request{submission};
    request.upload = upload;
    const std::string bytes = Cat(text, "# ", NewId("input"), "\n");
    TRY(api.Upload<void>("PUT", Cat("/v1/uploads/", upload, "/files?name=sample"),
                         SourceFrom(bytes)));
    jobs.push_back("/v1/jobs/" + TRY(api.Post<model::Job>("/v1/jobs", request)).id);
  }
  for (const std::string& job : jobs) {
    TRY(api.Events("GET", job + "/events", [](const auto&) { return Status(); }));
    if (TRY(api.Get<model::Job>(job)).status != model::Completeness::kComplete) {
      return Fail(Fault::kLab, job, " is not complete");
    }
  }
  return MillisSince(start) / 1000;
}

Expected<double> RunWaiters(client::Client& api, int count, int seconds) {
  detonate::Options options;
  options.name = "waiter.sh";
  options.skip_sleeps = false;
  options.timeout = 600;
  return RunQueue(api, count, {"detonation", codec::AsAny(options)},
                  Cat("#!/bin/sh\nsleep ", seconds, "\n"));
}

Status CompareFleets(Bench& bench, LocalCluster& cluster) {
  const int count = kWorkers * std::min(bench.Rounds(3), 3);
  bench.progress(Cat("timing ", count, " waiting samples on one worker and on ", kWorkers));
  TRY(RunWaiters(cluster.api(), 1, 0));
  const Samples one(TRY(RunWaiters(cluster.api(), count, kSampleSeconds)));
  for (int n = 1; n < kWorkers; ++n) TRY(cluster.AddWorker(Cat("w", n)));
  TRY(RunWaiters(cluster.api(), kWorkers, 2));  // Their caches become as warm as the first's.
  const Samples four(TRY(RunWaiters(cluster.api(), count, kSampleSeconds)));
  bench.Compare("four_workers", four, one, "s", Rounded(1 / 3.4));
  return {};
}

// With a job that has nothing to do: the build of a template that adds nothing.
Status MeasureControlPlane(Bench& bench, LocalCluster& cluster) {
  const int count = 40 * bench.Rounds(5);
  bench.progress(Cat("measuring what idle workers and ", count, " empty jobs cost"));
  const model::Submission request{"template",
                                  codec::AsAny(template_job::Options{.file = "sample"})};
  TRY(RunQueue(cluster.api(), 1, request, "name = \"empty\"\n"));
  double nats = cluster.NatsTime();
  std::this_thread::sleep_for(10s);
  const double per_idle_second = (cluster.NatsTime() - nats) / 10 / kWorkers;
  nats = cluster.NatsTime();
  const double api = cluster.ApiTime();
  const double seconds = TRY(RunQueue(cluster.api(), count, request, "name = \"empty\"\n"));
  const double per_job = (cluster.NatsTime() - nats) / count;
  // A stream has one leader, so this allows NATS half of one core. Replication was not measured,
  // and is taken to triple the work.
  const double per_worker_second = 3 * (per_idle_second + per_job * kSlots / kJobSeconds);
  bench.AddDetail("control_plane",
                  Values{{"nats_cpu_ms_per_job", Rounded(per_job)},
                         {"api_cpu_ms_per_job", Rounded((cluster.ApiTime() - api) / count)},
                         {"nats_cpu_ms_per_idle_worker_second", Rounded(per_idle_second)},
                         {"empty_jobs_per_second", Rounded(count / seconds)},
                         {"estimated_workers", static_cast<int64_t>(500 / per_worker_second)},
                         {"estimate_assumes", Cat(kSlots, " slots, jobs of ", kJobSeconds,
                                                  " s, 3 replicas, half a core")}});
  return {};
}

}  // namespace

Status ClusterSuite(Bench& bench) {
  bench.progress("starting NATS, SeaweedFS and a worker, which bakes its templates");
  const auto cluster = TRY(LocalCluster::Start(bench.scratch() / "cluster"));
  TRY(cluster->AddWorker("w0"));
  TRY(CompareForks(bench, *cluster));
  TRY(CompareFleets(bench, *cluster));
  return MeasureControlPlane(bench, *cluster);
}

}  // namespace blastcell::bench
