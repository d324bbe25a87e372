#include "jobs/spread.h"

#include <atomic>

#include "tests/unit/support.h"

namespace blastcell::jobs {
namespace {

// One worker, which takes tasks before any thread of the job's own does, and is lost in its third.
class PoolOfOne final : public WorkerPool {
 public:
  std::shared_ptr<void> Distribute(Offer offer) override {
    offer.work([&](const std::string& task, const Path&) -> Expected<std::string> {
      if (++asked == 3) return Fail(Fault::kUnreachable, "the worker is gone");
      return task;
    });
    return nullptr;
  }
  int asked = 0;
};

TEST(Spread, RunsEachTaskOnce) {
  std::vector<std::atomic<int>> runs(100);
  const auto run = [&](size_t task) {
    ++runs[task];
    return Status();
  };
  Must(Spread({.count = runs.size(), .threads = 4, .run = run}, nullptr));
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count.load(), 1);
}

TEST(Spread, BeginsNoTaskAfterAnExceptionOrAStop) {
  size_t begun = 0;
  const auto run = [&](size_t task) {
    ++begun;
    if (task == 2) throw std::runtime_error("broken");
    return Status();
  };
  EXPECT_THAT(ErrorOf(Spread({.count = 9, .run = run}, nullptr)), HasSubstr("broken"));
  EXPECT_EQ(begun, 3U);
  Must(Spread({.count = 9, .run = run, .should_stop = [&] { return begun == 4; }}, nullptr));
  EXPECT_EQ(begun, 4U);
}

TEST(Spread, TakesBackTheTaskOfALostWorker) {
  PoolOfOne pool;
  std::vector<size_t> here;
  const auto run = [&](size_t task) {
    here.push_back(task);
    return Status();
  };
  const auto delegate = [](size_t task, const Performer& remote) {
    return remote(Cat(task), "").map([](const std::string&) {});
  };
  Must(Spread({.count = 5, .run = run, .delegate = delegate}, &pool));
  EXPECT_EQ(pool.asked, 3);
  EXPECT_THAT(here, testing::ElementsAre(2, 3, 4));
}

}  // namespace
}  // namespace blastcell::jobs
