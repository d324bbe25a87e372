#pragma once
#include "engine/templates/build_context.h"
#include "jobs/local_runner.h"
#include "tests/unit/jobs/echo_job.h"
#include "tests/unit/support.h"

namespace blastcell::jobs {

// A real runner with one slot, on a state folder of its own.
class RunnerFixture : public testing::Test {
 protected:
  void Start(Kinds kinds = {Erase(EchoJob())}) {
    runner.reset();
    runner = Must(OpenLocalRunner(Facilities::Of(host, *catalog), host.store, std::move(kinds), 1));
  }

  Expected<Record> Submit(const model::Submission& submission, const std::string& owner = "ann") {
    return runner->Submit(submission, owner, Must(TempFolder::Create(host.scratch)));
  }
  std::string SubmitEcho(const std::string& options) {
    return Must(Submit({.kind = "echo", .options = {options}})).id;
  }

  std::vector<model::ProgressEvent> FirstEvents(const std::string& id) {
    uint64_t from = 0;
    return Must(runner->Watch(id, from, After(30s))).events;
  }
  Record AwaitEnd(const std::string& id) {
    const Deadline deadline = After(30s);
    for (uint64_t from = 0; !Must(runner->Watch(id, from, deadline)).ended && Now() < deadline;) {
    }
    return Must(runner->Describe(id));
  }
  std::string ReportText(const std::string& id) {
    return Must(ReadToEnd(Must(runner->OpenEvidence(id, kReportFile)).get(), SIZE_MAX));
  }

  TempFolder home = TestFolder();
  sandbox::Host host = Must(sandbox::OpenHost({.home = home.path(), .accel = "tcg", .slots = 0}));
  std::unique_ptr<templates::Catalog> catalog =
      Must(templates::Catalog::Open(templates::BuildContextOf(host)));
  std::unique_ptr<Runner> runner;
};

}  // namespace blastcell::jobs
