#include "engine/store/typed.h"
#include "jobs/search.h"
#include "tests/unit/jobs/runner_fixture.h"

namespace blastcell::jobs {
namespace {

using LocalRunner = RunnerFixture;
using Counts = std::map<std::string, int64_t>;

TEST_F(LocalRunner, StoresTheReportItsDigestAndTypedProgress) {
  Start();
  const Record job = AwaitEnd(SubmitEcho(R"({"say": ["a", "b", "a"]})"));
  EXPECT_EQ(job.state, JobState::kDone);
  EXPECT_EQ(job.outcomes, (Counts{{"a", 2}, {"b", 1}}));
  EXPECT_EQ(job.log, std::vector<std::string>{"process: 7 echo"});
  EXPECT_EQ(Must(runner->ReadReport(job))->envelope().job, job.id);
  Start();
  EXPECT_EQ(FirstEvents(job.id).at(0).pid, 7);
}

TEST_F(LocalRunner, AFailureKeepsItsCodeAndHasNoReport) {
  Start();
  const Record job = AwaitEnd(SubmitEcho(R"({"fail": true})"));
  EXPECT_EQ(job.state, JobState::kFailed);
  EXPECT_EQ(job.code, "guest_lost");
  EXPECT_THAT(ErrorOf(runner->ReadReport(job)), HasSubstr("has no report: it is failed"));
}

TEST_F(LocalRunner, FinishesOrCancelsOnRequest) {
  Start();
  const std::string first = SubmitEcho(R"({"wait": true})");
  const std::string second = SubmitEcho(R"({"wait": true})");
  EXPECT_EQ(FirstEvents(second).at(0).kind, model::ProgressKind::kWaiting);
  EXPECT_THAT(ErrorOf(runner->Ask(second, Request::kFinish)), HasSubstr("has not begun"));
  EXPECT_THAT(ErrorOf(runner->Remove(first)), HasSubstr("has not ended"));
  Must(runner->Ask(first, Request::kFinish));
  EXPECT_EQ(AwaitEnd(first).finished_early, true);
  Must(runner->Ask(second, Request::kCancel));
  EXPECT_EQ(AwaitEnd(second).state, JobState::kCancelled);
  EXPECT_THAT(ErrorOf(runner->Ask(second, Request::kCancel)), HasSubstr("already ended"));
}

TEST_F(LocalRunner, AVisitTakesBackWhatTheReportConcludes) {
  Start();
  const Record job = AwaitEnd(SubmitEcho(R"({"say": ["a"], "visit": true})"));
  EXPECT_EQ(job.status, model::Completeness::kIncomplete);
  EXPECT_EQ(job.outcomes, Counts());
  EXPECT_THAT(ReportText(job.id), HasSubstr("while it ran, by bob"));
}

TEST_F(LocalRunner, SharesARunningJobOnlyWithItsOwner) {
  Start();
  model::Submission submission{
      .kind = "echo", .options = {R"({"wait": true, "say": []})"}, .reuse = true, .group = "a"};
  const std::string id = Must(Submit(submission)).id;
  submission.options = {R"({"say": [], "wait": true})"};
  submission.group = "b";
  EXPECT_EQ(Must(Submit(submission)).id, id);
  EXPECT_NE(Must(Submit(submission, "bob")).id, id);
  EXPECT_EQ(Must(runner->CancelGroup("a", "ann")), 0U);
  EXPECT_EQ(Must(runner->CancelGroup("b", "ann")), 1U);
}

TEST_F(LocalRunner, RunsAnInterruptedJobAgainOrSetsItAside) {
  for (const int interruptions : {0, Runner::kMaxInterruptions - 1}) {
    Record job;
    job.id = Cat("job_", interruptions);
    job.kind = "echo";
    job.interruptions = interruptions;
    job.MarkStarted();
    Must(store::Write(host.store, job.id, job));
    Must(MakeFolders(Folder(home.path(), job.id).inputs()));
  }
  Start();
  EXPECT_EQ(AwaitEnd("job_0").state, JobState::kDone);
  EXPECT_THAT(AwaitEnd("job_2").error.value_or(""), HasSubstr("set aside"));
}

TEST_F(LocalRunner, OpensARecordOfTheFirstRelease) {
  Must(host.store.Commit({{"job", "job_1", R"({"id": "job_1", "kind": "echo", "state": "done",
    "finished_at": "2026-12-29T06:58:48.103Z", "terms": ["old.example"], "log_start": 0,
    "log": ["base: booting", "network: dns old[.]example"]})"}}));
  Start();
  EXPECT_EQ(Must(runner->Describe("job_1")).owner, sandbox::kUnknownOwner);
  EXPECT_EQ(FirstEvents("job_1").at(1).kind, model::ProgressKind::kNetwork);
  EXPECT_EQ(Must(runner->Search({.text = "old.example"})).size(), 1U);
}

TEST_F(LocalRunner, ADamagedReportIsStillServedAndADamagedRecordCanBeRemoved) {
  Start();
  const Record job = AwaitEnd(SubmitEcho("{}"));
  Must(ReplaceFile(Folder(home.path(), job.id).output() / kReportFile, R"({"heard": 5})", 0644));
  EXPECT_THAT(ErrorOf(runner->ReadReport(job)), HasSubstr("report is damaged"));
  EXPECT_EQ(ReportText(job.id), R"({"heard": 5})");

  Must(host.store.Commit({{"job", job.id, R"({"state": 5})"}}));
  EXPECT_THAT(ErrorOf(runner->Describe(job.id)), HasSubstr("is damaged"));
  Must(runner->Remove(job.id));
  EXPECT_THAT(ErrorOf(runner->Describe(job.id)), HasSubstr("no job"));
}

TEST_F(LocalRunner, ADamagedRecordStillHoldsTheGenerationsThatItNames) {
  Must(host.store.Commit(
      {{"job", "job_1", R"({"id": "job_1", "state": 5, "generations": ["snap_1"]})"}}));
  const Kinds kinds;
  Finder finder(*host.store.index(), kinds,
                [](const std::string&) -> Expected<Fd> { return Fail(Fault::kNotFound, "none"); });
  EXPECT_EQ(Must(finder.InUse({"snap_1", "snap_2"})), std::vector<std::string>{"snap_1"});
}

}  // namespace
}  // namespace blastcell::jobs
