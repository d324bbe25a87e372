#include "jobs/firmware/case_batch.h"

#include "base/text.h"
#include "base/wire.h"
#include "codec/codec.h"
#include "jobs/firmware/case_runner.h"
#include "jobs/spread.h"

namespace blastcell::firmware {

Expected<std::vector<CaseReport>> RunCases(jobs::Context& context, const Settings& settings,
                                           const FrozenDevice& frozen) {
  const std::vector<Case>& cases = settings.cases.cases;
  const auto runner = TRY(CaseRunner::Open(context, settings.options, frozen));
  std::vector<std::optional<CaseReport>> rows(cases.size());
  const auto announce = [&](size_t n) {
    if (n % 50 != 0) return;
    context.Tell({.text = Cat("case ", n + 1, " of ", cases.size()),
                  .number = n + 1,
                  .total = cases.size()});
  };
  jobs::Tasks tasks = {.count = cases.size(), .threads = settings.cases_at_once};
  tasks.run = [&](size_t n) -> Status {
    announce(n);
    rows[n] = runner->RunUnlessEnded(cases[n]);
    return {};
  };
  tasks.brief = [&] { return wire::Encode(frozen); };
  tasks.delegate = [&](size_t n, const jobs::Performer& remote) -> Status {
    if (context.request() != model::Request::kNone) {
      return Fail(Fault::kCancelled, "the job was ended early");
    }
    announce(n);
    const std::string answer = TRY(remote(Cat(n), context.work));
    CaseReport row = TRY(codec::Decode<CaseReport>(answer, "case"));
    if (row.result == CaseResult::kError) return Fail(Fault::kLab, row.reason);
    rows[n] = std::move(row);
    return {};
  };
  const Status spread = jobs::Spread(tasks, context.workers);

  const CaseOutcome not_run = {CaseResult::kError, spread ? "" : spread.error().message};
  std::vector<CaseReport> reports;
  reports.reserve(cases.size());
  for (size_t n = 0; n < cases.size(); ++n) {
    std::optional<CaseReport>& row = rows[n];
    reports.push_back(row ? std::move(*row) : ReportCase(cases[n], "", not_run));
  }
  return reports;
}

Status AssistWithCases(jobs::Context& context, const Settings& settings, const std::string& brief,
                       const jobs::TaskLoop& task_loop) {
  const FrozenDevice frozen = TRY(wire::Decode<FrozenDevice>(brief));
  const auto runner = TRY(CaseRunner::Open(context, settings.options, frozen));
  task_loop(settings.cases_at_once,
            [&](const std::string& task, const Path&) -> Expected<std::string> {
              const Case& one = settings.cases.cases.at(ParseInteger(task).value_or(-1));
              return codec::Encode(runner->RunUnlessEnded(one));
            });
  return {};
}

}  // namespace blastcell::firmware
