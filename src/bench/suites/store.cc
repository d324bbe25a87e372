// What a lab's past costs: searches and `gc` among many jobs against a tenth as many, and the first
// restore of a large guest against a small one.
#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "bench/bench.h"
#include "engine/store/typed.h"
#include "jobs/record.h"
#include "server/client/messages/server.h"
#include "server/client/private_server.h"

namespace blastcell::bench {
namespace {

constexpr int kRounds = 30;
constexpr int64_t kFirstJobTime = 1'900'000'000'000;
constexpr int64_t kBetweenJobs = 60'000;

std::string DomainOf(int job) { return Cat(Sha256(Cat("domain", job)).substr(0, 10), ".example"); }

// A detonation with the terms of a small dropper. The oldest is the only malicious one.
store::Change JobRecord(int n) {
  const std::string id = "job_" + Sha256(Cat("id", n)).substr(0, 16);
  const std::string hash = Sha256(Cat(n));
  const std::string time = FormatTime(kFirstJobTime + n * kBetweenJobs);
  jobs::Record job;
  job.terms = {Sha256(Cat("md5", n)).substr(0, 32),
               Sha256(Cat("sha1", n)).substr(0, 40),
               Sha256(Cat("dropped", n)),
               DomainOf(n),
               Cat("http://", DomainOf(n), "/gate.php"),
               "/home/user/.cache/update",
               "download-and-run",
               "T1105"};
  job.id = id;
  job.kind = "detonation";
  job.label = Cat("inbox/invoice-", n, ".sh");
  job.state = model::JobState::kDone;
  job.status = model::Completeness::kComplete;
  job.verdict = n == 0 ? "malicious" : "suspicious";
  job.metadata = {{"ticket", Cat("SOC-", n)}};
  job.created_at = time;
  job.finished_at = time;
  job.sha256 = hash;
  job.generations = {"snap_0"};
  return store::ChangeOf(id, job);
}

// A state folder of its own, with its private server.
class FilledFolder {
 public:
  explicit FilledFolder(Path home) : home_(std::move(home)) {}
  FilledFolder(const FilledFolder&) = delete;
  ~FilledFolder() { (void)client::StopServer(home_, /*only_if_unused=*/false); }

  Status Fill(int jobs) {
    TRY(MakeFolders(home_));
    const auto store = TRY(store::OpenSqlite(home_ / "store.db"));
    std::vector<store::Change> batch;
    for (int n = 0; n < jobs; ++n) {
      batch.push_back(JobRecord(n));
      if (batch.size() == 10'000 || n + 1 == jobs) TRY(store->Commit(std::exchange(batch, {})));
    }
    return {};
  }

  // Runs a command, and reads what it prints with --json.
  template <typename Document>
  Expected<Document> Run(std::vector<std::string> words) const {
    words.insert(words.begin(), {OwnExecutable(), "--json"});
    return client::ReadReply<Document>(
        TRY(RunTool({.argv = words, .env = {Cat("BLASTCELL_HOME=", home_)}}, kNever)));
  }

  // Of `gc`, in a server that has done nothing else.
  Expected<double> PeakMemory() const {
    TRY(client::StopServer(home_, /*only_if_unused=*/false));
    TRY(Run<void>({"gc"}));
    const auto server = TRY(Run<api::ServerInfo>({"start"}));
    const std::string status = TRY(ReadFile(Cat("/proc/", server.pid, "/status")));
    return std::strtod(&status[status.find("VmHWM:") + 6], nullptr) / 1024;
  }

 private:
  Path home_;
};

Status CompareCommand(Bench& bench, const std::string& name, const FilledFolder& many,
                      const FilledFolder& few, const std::vector<std::string>& words,
                      std::optional<size_t> hits) {
  Samples times[2];
  for (int round = 0; round < 2 * kRounds; ++round) {
    const double millis = TRY(Time([&]() -> Status {
      const FilledFolder& folder = round % 2 == 0 ? many : few;
      if (!hits) return folder.Run<void>(words);
      const auto found = TRY(folder.Run<std::vector<model::Job>>(words));
      if (found.size() == *hits) return {};
      return Fail(Fault::kLab, name, " found ", found.size(), " jobs, and not ", *hits);
    }));
    times[round % 2].Add(millis);
  }
  bench.Compare(name, times[0], times[1], "ms", 2);
  return {};
}

Status CompareJobs(Bench& bench) {
  const int count = bench.Rounds(20) * 1000;
  bench.progress(Cat("storing and indexing ", count, " and ", 10 * count, " jobs"));
  FilledFolder few(bench.scratch() / "few");
  FilledFolder many(bench.scratch() / "many");
  TRY(few.Fill(count));
  TRY(many.Fill(10 * count));
  const auto index = [](const FilledFolder& folder) {
    return Time([&] { return folder.Run<void>({"job", "ls", "--search", "none"}); });
  };
  bench.AddDetail("indexing_ms", TRY(index(many)));
  TRY(index(few));
  const auto search = [&](const char* name, std::vector<std::string> words, size_t hits) {
    words.insert(words.begin(), {"job", "ls"});
    return CompareCommand(bench, name, many, few, words, hits);
  };
  TRY(search("search_hash", {"--search", Sha256("0")}, 1));
  TRY(search("search_domain", {"--search", DomainOf(0)}, 1));
  TRY(search("search_nothing", {"--search", "unheard-of.example"}, 0));
  TRY(search("search_technique", {"--search", "T1105"}, 100));
  TRY(search("filter_verdict", {"--search", "T1105", "--verdict", "malicious"}, 1));
  TRY(search("filter_date", {"--until", FormatTime(kFirstJobTime + 9 * kBetweenJobs)}, 10));
  TRY(CompareCommand(bench, "gc_time", many, few, {"gc"}, std::nullopt));
  const double more = TRY(many.PeakMemory());
  const double less = TRY(few.PeakMemory());
  bench.Compare("gc_memory", Samples(more), Samples(less), "MiB", 2);
  bench.AddDetail("jobs", int64_t{10} * count);
  return {};
}

// With so much more in its memory and on its disk than `base` has.
Expected<std::string> SnapshotHolding(Bench& bench, int megabytes) {
  const Box box = TRY(bench.Create());
  TRY(box.Run(Cat("yes | head -c ", megabytes, "M >/root/filler; sync")));
  return box.Snapshot();
}

// Nothing holds these snapshots between restores, so each opens its layers and checksums anew.
Status CompareRestores(Bench& bench) {
  bench.progress("restoring a snapshot with 1 GiB of its own, and one with 1 MiB");
  std::string ids[2];
  ids[0] = TRY(SnapshotHolding(bench, 1024));
  ids[1] = TRY(SnapshotHolding(bench, 1));
  Samples times[2];
  for (int round = 0; round < 2 * kRounds; ++round) {
    TRY(bench.Settle());
    const Deadline start = Now();
    const Box box = TRY(bench.Create({.from_snapshot = ids[round % 2]}));
    times[round % 2].Add(MillisSince(start));
  }
  for (const std::string& id : ids) TRY(bench.api.Delete("/v1/snapshots/" + id));
  bench.Compare("restore_large_over_small", times[0], times[1], "ms", 1.5);
  return bench.Settle();
}

}  // namespace

Status StoreSuite(Bench& bench) {
  TRY(CompareJobs(bench));
  return CompareRestores(bench);
}

}  // namespace blastcell::bench
