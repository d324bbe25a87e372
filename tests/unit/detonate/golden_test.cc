// Reports that earlier builds wrote, in tests/fixtures/golden/detonation.
#include <sys/stat.h>
#include <sys/wait.h>

#include <set>

#include "base/text.h"
#include "behaviour/rules/signatures.h"
#include "codec/json.h"
#include "jobs/detonate/comparison.h"
#include "jobs/detonate/judge/doubts.h"
#include "jobs/detonate/judge/iocs.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/output/page.h"
#include "jobs/detonate/output/summary.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

struct Golden {
  std::string name;
  std::string text;
  Report report;
};

std::vector<Golden> Goldens() {
  std::vector<Golden> all;
  for (const auto& file : std::filesystem::directory_iterator(Fixtures() / "golden/detonation")) {
    const std::string name = file.path().filename();
    const std::string text = Must(ReadFile(file.path()));
    all.push_back({name, text, Must(codec::Decode<Report>(text, name))});
  }
  EXPECT_FALSE(all.empty());
  return all;
}

// As much of the trace as a report lists: it has no reads and no system calls.
behaviour::Activity ActivityIn(const Report& report) {
  using Op = behaviour::FileEvent::Op;
  behaviour::Activity activity;
  for (const model::Process& process : report.processes) {
    activity.processes.push_back(
        {.id = process.id,
         .parent = process.parent.value_or(0),
         .pid = process.pid,
         .uid = process.uid,
         .euid = process.euid,
         .exe = process.exe,
         .invoked = process.exe,
         .cwd = process.cwd,
         .argv = process.argv,
         .forked = process.forked,
         .start_ms = process.start_ms,
         .wait_status = W_EXITCODE(process.exit_code.value_or(0), process.signal.value_or(0))});
  }
  for (const model::FileChange& file : report.files) {
    if (!file.process) continue;
    const auto add = [&](Op op) {
      activity.files.push_back({.op = op,
                                .process = *file.process,
                                .time_ms = file.time_ms.value_or(0),
                                .path = file.path,
                                .stored = true});
    };
    if (file.change != model::ChangeKind::kDeleted || file.transient) add(Op::kWrite);
    if (file.change == model::ChangeKind::kDeleted) add(Op::kDelete);
  }
  for (const model::SocketUse& use : report.sockets) {
    activity.sockets.push_back(
        {use.process.value_or(0), use.time_ms, use.action, use.protocol, use.address, use.port});
  }
  return activity;
}

behaviour::Changes DiskChangesIn(const Report& report) {
  behaviour::Changes changes;
  for (const model::FileChange& file : report.files) {
    if (file.source != model::ChangeSource::kDisk) continue;
    behaviour::FileChange& change = changes.files[file.path];
    change = {.path = file.path, .change = file.change, .on_disk = true};
    if (file.aspects) change.aspects = *file.aspects;
    if (file.type == model::ChangedType::kFile) {
      change.mode = S_IFREG | ParseInteger(file.mode.value_or("0"), 8).value();
    }
    if (file.mtime) change.mtime = ParseTime(*file.mtime).value() / 1000;
  }
  return changes;
}

std::vector<Doubt> DoubtsIn(const Report& report) {
  std::vector<Doubt> doubts;
  if (!report.members) {
    const model::Run& run = report.run;
    doubts = FindDoubts({.type = report.sample.type},
                        {report.environment.user.value(), report.environment.window_ms.value()},
                        {.ending = run.ending,
                         .exit_code = run.exit_code,
                         .signal = run.signal,
                         .out = run.stdout_,
                         .err = run.stderr_},
                        ActivityIn(report));
  }
  for (const Report& part : report.Members()) LiftDoubt(doubts, part, part.sample.path.value());
  for (const Report& part : report.Branches())
    LiftDoubt(doubts, part, "the branch " + part.branch.value().name);
  return doubts;
}

std::set<std::string> IdsOf(const std::vector<model::Signature>& signatures) {
  // These need what a report does not list.
  static const std::set<std::string> kNeedTheWholeTrace = {"credential-read",
                                                           "credential-exfiltration", "vm-check"};
  std::set<std::string> ids;
  for (const model::Signature& signature : signatures) {
    if (!kNeedTheWholeTrace.contains(signature.id)) ids.insert(signature.id);
  }
  return ids;
}

TEST(Golden, ReportsAreWrittenAsTheyWereRead) {
  for (const Golden& golden : Goldens()) {
    EXPECT_EQ(Dump(Json::diff(Must(ParseJson(golden.text)), codec::ToJson(golden.report))), "[]")
        << golden.name;
  }
}

TEST(Golden, VerdictsFollowFromTheEvidence) {
  for (const Golden& golden : Goldens()) {
    for (const Report* report : golden.report.WithAllParts()) {
      // These were judged by a count of tactics, and do not say which acts are telltale.
      if (report->reasons.at(0).starts_with("medium severity in")) continue;
      Report again = *report;
      again.SetVerdict(DoubtsIn(again));
      EXPECT_EQ(codec::Encode<Judgement>(again), codec::Encode<Judgement>(*report)) << golden.name;
    }
  }
}

TEST(Golden, SignaturesAndIndicatorsFollowFromTheEvidence) {
  const behaviour::RuleSet* rules = Must(behaviour::BuiltInRules());
  for (const Golden& golden : Goldens()) {
    for (const Report* report : golden.report.WithAllParts()) {
      Report again = *report;
      const std::string path =
          "/home/user/Downloads/" + again.sample.path.value_or(again.sample.name);
      const int64_t started_at = ParseTime(again.environment.clock_start.value()).value();
      again.signatures = behaviour::MatchRules(
          {rules}, {ActivityIn(again), DiskChangesIn(again), again.traffic(), path, started_at});
      again.iocs.clear();
      if (!again.members) again.iocs = FindIocs(again, again.environment.hostname.value(), {});
      for (const Report* part : report->Parts()) LiftFindings(again, *part, "a part");
      EXPECT_THAT(IdsOf(again.signatures), testing::IsSupersetOf(IdsOf(report->signatures)))
          << golden.name;
      EXPECT_EQ(again.signatures.empty(), IdsOf(report->signatures).empty()) << golden.name;
      for (Ioc& ioc : again.iocs) ioc.detect.reset();
      EXPECT_EQ(codec::Encode(again.iocs), codec::Encode(report->iocs)) << golden.name;
    }
  }
}

TEST(Golden, DifferencesAreWordedAsBefore) {
  for (const Golden& golden : Goldens()) {
    for (const Report* part : golden.report.Parts()) {
      if (!part->differences) continue;
      const Differences now = CompareRuns(*part, Report());
      for (const std::string& line : part->differences->only_here) {
        EXPECT_THAT(now.only_here, testing::Contains(line)) << golden.name;
      }
    }
  }
}

TEST(Golden, ReportsCanBeShown) {
  for (const Golden& golden : Goldens()) {
    for (const std::string& shown : {Summary(golden.report), ReportPage(golden.report)}) {
      EXPECT_THAT(shown, HasSubstr(golden.report.sample.sha256)) << golden.name;
      EXPECT_THAT(shown, HasSubstr(codec::WordFor(golden.report.verdict))) << golden.name;
    }
  }
}

}  // namespace
}  // namespace blastcell::detonate
