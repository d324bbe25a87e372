#include "jobs/folder.h"
#include "jobs/progress_log.h"
#include "jobs/queue.h"
#include "jobs/uploads.h"
#include "tests/unit/support.h"

namespace blastcell::jobs {
namespace {

using Ids = std::vector<std::string>;

Ids StartAll(Queue& queue) {
  Ids ids;
  while (const auto id = queue.StartNext()) ids.push_back(*id);
  return ids;
}

TEST(Queue, RunsByPriorityThenArrival) {
  Queue queue(3);
  for (const auto& ticket : {Queue::Ticket{"low", -1}, {"first"}, {"urgent", 5}, {"second"}}) {
    queue.Add(ticket);
  }
  EXPECT_EQ(StartAll(queue), (Ids{"urgent", "first", "second"}));
  EXPECT_EQ(queue.WhyWaiting("low"), "all 3 job slots are in use; 0 ahead in the queue");
  queue.Remove("first");
  EXPECT_EQ(StartAll(queue), Ids{"low"});
}

TEST(Queue, AFullGroupDoesNotHoldUpOthers) {
  Queue queue(4);
  for (const auto& ticket : {Queue::Ticket{"a", 0, "g", 1}, {"b", 0, "g", 1}, {"c"}}) {
    queue.Add(ticket);
  }
  EXPECT_EQ(StartAll(queue), (Ids{"a", "c"}));
  EXPECT_THAT(queue.WhyWaiting("b"), HasSubstr("runs 1 at a time"));
}

TEST(Queue, ASuspectRunsAlone) {
  Queue queue(4);
  for (const auto& ticket : {Queue::Ticket{"a"}, {.id = "suspect", .alone = true}, {"b"}}) {
    queue.Add(ticket);
  }
  EXPECT_EQ(StartAll(queue), Ids{"a"});
  queue.Remove("a");
  EXPECT_EQ(StartAll(queue), Ids{"suspect"});
  EXPECT_THAT(queue.WhyWaiting("b"), HasSubstr("alone"));
  queue.Remove("suspect");
  EXPECT_EQ(StartAll(queue), Ids{"b"});
}

TEST(Uploads, KeepOddNamesAndRefuseEscapes) {
  const TempFolder scratch = TestFolder();
  Uploads uploads(scratch.path(), 0);
  const std::string id = Must(uploads.Begin());
  const auto add = [&](const std::string& name) {
    return uploads.AddFile(id, name, true, SourceFrom("bytes"));
  };
  EXPECT_EQ(Must(add("a b/-\xff'")), 5U);
  EXPECT_THAT(ErrorOf(add("../x")), HasSubstr("not a plain relative path"));
  EXPECT_THAT(ErrorOf(add("a b")), HasSubstr("both a file and a folder"));
  EXPECT_THAT(ErrorOf(add("a b/-\xff'/x")), HasSubstr("both a file and a folder"));
  const TempFolder taken = Must(uploads.Take(id));
  EXPECT_EQ(Must(ReadFile(taken.path() / "a b/-\xff'")), "bytes");
  EXPECT_EQ(uploads.Take(id).error().fault, Fault::kNotFound);
}

TEST(Uploads, StopBeforeTheDiskIsFullAndLeaveNoPart) {
  const TempFolder scratch = TestFolder();
  Uploads uploads(scratch.path(), UINT64_MAX);
  const std::string id = Must(uploads.Begin());
  EXPECT_EQ(uploads.AddFile(id, "x", false, SourceFrom("x")).error().fault, Fault::kNoSpace);
  EXPECT_TRUE(std::filesystem::is_empty(Must(uploads.Take(id)).path()));
}

TEST(Folder, ServesOnlyCommittedRegularFiles) {
  const TempFolder home = TestFolder();
  const Folder folder(home.path(), "job_1");
  Must(folder.Create(Must(TempFolder::Create(home.path()))));
  Must(folder.BeginRun());
  Must(WriteFile(folder.staged() / "half", ""));
  Must(WriteFile(folder.work() / "checkpoint", ""));
  Must(folder.BeginRun());
  EXPECT_TRUE(Exists(folder.work() / "checkpoint"));
  Must(WriteFile(home.path() / "secret", ""));
  std::filesystem::create_symlink(home.path(), folder.staged() / "link");
  Must(folder.Commit("{}", ""));

  const auto files = Must(folder.ListOutput());
  ASSERT_EQ(files.size(), 1U);
  EXPECT_TRUE(folder.OpenOutput(files[0].name));
  for (const char* name : {"half", "link", "link/secret", "../../../secret"}) {
    EXPECT_FALSE(folder.OpenOutput(name)) << name;
  }
}

TEST(ProgressLog, KeepsTheLatestEventsUnderTheirNumbers) {
  ProgressLog log;
  for (uint64_t n = 0; n < 1200; ++n) log.Add({.text = Cat("case ", n), .number = n});
  uint64_t from = 0;
  EXPECT_EQ(log.Read(from).at(0).number, 200U);
  EXPECT_EQ(from, 1200U);

  Record ended;
  log.StoreIn(ended);
  EXPECT_EQ(ended.log_start, 1150U);
  EXPECT_THAT(ended.log, testing::Optional(testing::SizeIs(50)));
  from = 1199;
  const auto rest = ProgressLog(ended).Read(from);
  ASSERT_EQ(rest.size(), 1U);
  EXPECT_EQ(rest[0].number, 1199U);
}

TEST(Record, IsWantedUntilTheLastGroupLetsGo) {
  Record job;
  job.owner = "ann";
  job.AddClaim("a");
  job.AddClaim("b");
  EXPECT_TRUE(job.IsClaimed("a", "ann"));
  EXPECT_FALSE(job.IsClaimed("a", "bob"));
  EXPECT_FALSE(job.DropClaim("a"));
  EXPECT_TRUE(job.DropClaim("b"));
}

}  // namespace
}  // namespace blastcell::jobs
