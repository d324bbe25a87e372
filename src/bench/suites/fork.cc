// Forking a running sandbox, against `savevm` and `-loadvm`, and how its cost grows.
#include "bench/bench.h"

namespace blastcell::bench {
namespace {

constexpr char kLargeTemplate[] = "bench-4g";
constexpr int kGenerations = 10;

// Adds the time until every child's agent has answered.
Expected<std::vector<Box>> Fork(Bench& bench, const Box& parent, int count, Samples& times) {
  TRY(bench.Settle());
  const Deadline start = Now();
  const auto reply =
      TRY(bench.api.Post<api::Forks>(parent.path() + "/fork", api::ForkRequest{.count = count}));
  times.Add(MillisSince(start));
  std::vector<Box> children;
  children.reserve(reply.children.size());
  for (const std::string& id : reply.children) children.emplace_back(bench.api, id);
  return children;
}

Expected<Box> DirtyBox(Bench& bench, const std::string& name) {
  Box box = TRY(bench.Create({.template_ = name}));
  TRY(box.Run(kMakeDirty));
  return box;
}

Status CompareWithSaveAndLoad(Bench& bench) {
  bench.progress("timing forks against savevm and -loadvm");
  const Path disk = bench.scratch() / "parent.qcow2";
  const Path copy = bench.scratch() / "child.qcow2";
  TRY(PlainVm::MakeDisk(bench.guest(), disk));
  const auto plain = TRY(PlainVm::Boot(bench.guest(), disk));
  TRY(plain->WarmUp());
  TRY(plain->Run(kMakeDirty));
  const Box parent = TRY(DirtyBox(bench, "base"));
  Samples ours;
  Samples baseline;
  for (int round = 0; round < bench.Rounds(10); ++round) {
    TRY(Fork(bench, parent, 1, ours));
    TRY(bench.Settle());
    const double saving = TRY(Time([&] { return plain->Save(); }));
    // The child needs a disk of its own, but the baseline gets that for free.
    TRY(RunTool({{"cp", disk, copy}}, kNever));
    TRY(SyncPath(copy));
    const Deadline start = Now();
    const auto child = TRY(PlainVm::Load(bench.guest(), copy));
    baseline.Add(saving + MillisSince(start));
  }
  bench.Compare("live_fork", ours, baseline, "ms", 0.5);
  return {};
}

Status ComparePauses(Bench& bench) {
  bench.progress("timing the parent's pause in a small and a large guest");
  const Path file = bench.scratch() / "large.toml";
  TRY(WriteFile(file, Cat("name = \"", kLargeTemplate, "\"\nmemory = 4096\n")));
  TRY(RunCli({"template", "build", file}));
  const Box small = TRY(DirtyBox(bench, "base"));
  const Box large = TRY(DirtyBox(bench, kLargeTemplate));
  TRY(RunCli({"template", "rm", kLargeTemplate}));
  Samples pauses[2];
  Samples ignored;
  for (int round = 0; round < 2 * bench.Rounds(10); ++round) {
    const Box& parent = round % 2 == 0 ? small : large;
    TRY(Fork(bench, parent, 1, ignored));
    pauses[round % 2].Add(TRY(bench.api.Get<api::Sandbox>(parent.path())).last_pause_ms);
  }
  bench.Compare("pause_4g_over_512m", pauses[1], pauses[0], "ms", 2);
  return {};
}

Status CompareGenerations(Bench& bench) {
  bench.progress("timing forks of forks");
  Samples times[kGenerations];
  for (int round = 0; round < std::min(bench.Rounds(5), 5); ++round) {
    std::optional<Box> parent = TRY(bench.Create());
    for (Samples& generation : times) {
      TRY(parent->Run(kMakeDirty));
      std::vector<Box> children = TRY(Fork(bench, *parent, 1, generation));
      parent.emplace(std::move(children.at(0)));
    }
  }
  bench.Compare("tenth_over_first_generation", times[kGenerations - 1], times[0], "ms", 1.5);
  return {};
}

Status CompareCounts(Bench& bench) {
  bench.progress("timing 10 forks and 100");
  const Box parent = TRY(DirtyBox(bench, "base"));
  Samples ten;
  Samples hundred;
  for (int round = 0; round < std::min(bench.Rounds(3), 3); ++round) {
    TRY(Fork(bench, parent, 10, ten));
    TRY(Fork(bench, parent, 100, hundred));
  }
  bench.Compare("hundred_over_ten_forks", hundred, ten, "ms", 11);
  return {};
}

}  // namespace

Status ForkSuite(Bench& bench) {
  TRY(CompareWithSaveAndLoad(bench));
  TRY(ComparePauses(bench));
  TRY(CompareGenerations(bench));
  return CompareCounts(bench);
}

}  // namespace blastcell::bench
