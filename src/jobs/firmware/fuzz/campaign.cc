#include "jobs/firmware/fuzz/campaign.h"

#include <algorithm>
#include <random>
#include <set>

#include "base/text.h"
#include "base/wire.h"
#include "engine/templates/base.h"
#include "jobs/firmware/fuzz/fuzzer.h"
#include "jobs/firmware/fuzz/input.h"
#include "jobs/firmware/output/case_lines.h"
#include "jobs/spread.h"

namespace blastcell::firmware {
namespace {

constexpr Millis kLongestRound = 5s;
constexpr Millis kTimeToMinimise = 30s;  // For each fault.
constexpr size_t kMaxSharedBytes = 256 << 10;
constexpr char kElapsedFile[] = "fuzzed-ms";  // In the work folder, beside the corpus.

// A round for another worker, and what came of it. Each side executes what it lacks of the other's.
struct SharedRound {
  uint64_t index = 0;
  uint64_t millis = 0;
  std::vector<std::string> inputs;
  uint64_t executions = 0;
  void Fields(auto& field) { field(index, millis, inputs, executions); }
};

// Over the rounds, all of them get across.
std::vector<std::string> SomeOf(std::vector<std::string> inputs) {
  std::ranges::shuffle(inputs, std::random_device());
  size_t bytes = 0;
  std::erase_if(inputs,
                [&](const auto& input) { return (bytes += input.size()) > kMaxSharedBytes; });
  return inputs;
}

class Campaign {
 public:
  Campaign(jobs::Context& context, const Settings& settings, Fuzzer& fuzzer)
      : context_(context),
        settings_(settings),
        cases_(settings.cases.cases),
        fuzzer_(fuzzer),
        earlier_(ReadFile(context.work / kElapsedFile).map(ParseMillis).value_or(0ms)) {
    for (size_t n = 0; n < cases_.size(); ++n) {
      if (CanBeFuzzed(cases_[n])) targets_.push_back(n);
    }
  }

  Status Run() {
    TRY(Resume());
    start_ = Now();
    const Millis time = 1s * settings_.options.seconds.value_or(kDefaultFuzzSeconds) - earlier_;
    end_ = start_ + time;
    const auto rounds = static_cast<int64_t>(4 * targets_.size() / settings_.cases_at_once + 1);
    round_ = std::clamp<Millis>(time / rounds, 1s, kLongestRound);
    return jobs::Spread({.count = 1 << 20,
                         .threads = settings_.cases_at_once,
                         .run = std::bind_front(&Campaign::RunRound, this),
                         .should_stop = [this] { return IsOver(); },
                         .brief = [this] { return wire::Encode(fuzzer_.runner().frozen()); },
                         .delegate = std::bind_front(&Campaign::Delegate, this)},
                        context_.workers);
  }

  Status Conclude(const Path& output, Report& report) {
    Fuzzing figures = Figures();
    TRY(WriteFile(output / kCorpusFile, FormatCorpus(Saved())));
    for (const std::string& cut : fuzzer_.Cuts()) report.MarkIncomplete(cut);
    if (Now() < end_) report.MarkIncomplete("the fuzzing was ended early");
    if (rounds_ < targets_.size()) {
      report.MarkIncomplete(
          Cat("there was time for only ", rounds_.load(), " of the ", targets_.size(), " cases"));
    }
    std::string set_up;
    for (const Case& step : settings_.cases.setup) set_up += CaseLine(step, true);
    std::string lines;
    report.cases.emplace();
    for (const Fuzzer::Fault& fault : fuzzer_.Faults()) {
      const std::string line = TRY(MinimalCase(fault));
      // It is read back, so that what is confirmed is what `firmware test` will do.
      const CaseFile file = TRY(ParseCases(line, kCrashesFile));
      const CaseReport row = fuzzer_.runner().Run(file.cases[0]);
      FaultGroup& group = figures.faults.emplace_back(fault.group);
      group.reproduced = row.confirmed.has_value();
      if (row.result == CaseResult::kPassed || row.result == CaseResult::kUnmet) continue;
      report.cases->push_back(row);
      lines += line;
    }
    report.fuzzing = std::move(figures);
    return lines.empty() ? Status() : WriteFile(output / kCrashesFile, set_up + lines);
  }

 private:
  static Millis ParseMillis(const std::string& text) {
    return Millis(ParseInteger(text).value_or(0));
  }

  [[nodiscard]] bool IsOver() const {
    return Now() >= end_ || context_.request() != model::Request::kNone;
  }

  // The user's corpus, or after a restart of the server the job's own.
  Status Resume() {
    const Expected<std::string> kept = ReadFile(context_.work / kCorpusFile, kMaxCorpusFileBytes);
    const std::vector<SavedInput> saved =
        kept ? TRY(ParseCorpus(*kept, kCorpusFile)) : settings_.corpus;
    std::map<std::string, size_t> indices;
    for (const size_t index : targets_) indices[ValidUtf8(cases_[index].name)] = index;
    std::vector<std::pair<size_t, const std::string*>> ours;
    for (const SavedInput& one : saved) {
      const auto found = indices.find(one.case_name);
      if (found == indices.end()) {
        strangers_.push_back(one);
      } else {
        ours.emplace_back(found->second, &one.input);
      }
    }
    resumed_ = ours.size();
    if (ours.empty()) return {};
    context_.Tell({.text = Cat("going on from ", ours.size(), " inputs")});
    const auto run = [&](size_t n) -> Status {
      if (context_.request() == model::Request::kNone) {
        TRY(fuzzer_.Execute(ours[n].first, *ours[n].second));
      } else {
        const std::lock_guard lock(mutex_);
        strangers_.push_back({cases_[ours[n].first].name, *ours[n].second});
      }
      return {};
    };
    return jobs::Spread({.count = ours.size(), .threads = settings_.cases_at_once, .run = run},
                        nullptr);
  }

  [[nodiscard]] size_t TargetOf(size_t round) const { return targets_[round % targets_.size()]; }

  Status RunRound(size_t round) {
    TRY(fuzzer_.Round(TargetOf(round), std::min(After(round_), end_)));
    return EndRound();
  }

  Status Delegate(size_t round, const jobs::Performer& remote) {
    const size_t index = TargetOf(round);
    const auto millis = std::clamp<int64_t>((end_ - Now()) / 1ms, 0, round_.count());
    const SharedRound task = {index, static_cast<uint64_t>(millis),
                              SomeOf(fuzzer_.CorpusOf(index))};
    const std::string reply = TRY(remote(wire::Encode(task), context_.work));
    const SharedRound done = TRY(wire::Decode<SharedRound>(reply));
    elsewhere_ += done.executions;
    for (const std::string& input : done.inputs) TRY(fuzzer_.Execute(index, input));
    return EndRound();
  }

  Status EndRound() {
    ++rounds_;
    const std::lock_guard lock(mutex_);
    if (Now() < next_news_) return {};
    next_news_ = After(kLongestRound / 2);
    const Fuzzing figures = Figures();
    context_.Tell({.text = Cat(figures.Sentence(), "; ", fuzzer_.Faults().size(), " faults"),
                   .number = figures.seconds,
                   .total = settings_.options.seconds.value_or(kDefaultFuzzSeconds)});
    TRY(ReplaceFile(context_.work / kCorpusFile, FormatCorpus(Saved())));
    return ReplaceFile(context_.work / kElapsedFile, Cat(Elapsed().count()));
  }

  [[nodiscard]] Millis Elapsed() const {
    return earlier_ + std::chrono::round<Millis>(Now() - start_);
  }

  [[nodiscard]] Fuzzing Figures() const {
    Fuzzing figures = fuzzer_.Figures();
    figures.seconds = Elapsed() / 1s;
    figures.executions += elsewhere_;
    figures.resumed = resumed_;
    return figures;
  }

  [[nodiscard]] std::vector<SavedInput> Saved() const {
    std::vector<SavedInput> all = strangers_;
    for (const size_t index : targets_) {
      for (std::string& input : fuzzer_.CorpusOf(index)) {
        if (input.size() <= kMaxInputBytes) all.push_back({cases_[index].name, std::move(input)});
      }
    }
    return all;
  }

  Expected<std::string> MinimalCase(const Fuzzer::Fault& fault) {
    context_.Tell({.text = "minimising: " + fault.group.name});
    const Millis time = context_.request() == model::Request::kNone ? kTimeToMinimise : 0ms;
    const std::string input = TRY(fuzzer_.Minimise(fault, After(time)));
    Case one = WithInput(cases_[fault.index], input);
    one.name = fault.group.name;
    return CaseLine(one, false);
  }

  jobs::Context& context_;
  const Settings& settings_;
  const std::vector<Case>& cases_;
  Fuzzer& fuzzer_;
  const Millis earlier_;  // Before the server's restart.
  std::vector<size_t> targets_;
  std::vector<SavedInput> strangers_;  // Of the corpus, and not executed. They are only passed on.
  uint64_t resumed_ = 0;
  Deadline start_ = Now();
  Deadline end_ = kNever;
  Millis round_{};
  std::atomic<uint64_t> rounds_ = 0;
  std::atomic<uint64_t> elsewhere_ = 0;  // Executions.
  std::mutex mutex_;
  Deadline next_news_;
};

}  // namespace

Status CheckFuzzable(jobs::Context& context, const Settings& settings) {
  const Options& options = settings.options;
  if (options.blind.value_or(false)) return {};
  if (options.nested || !options.program.empty()) {
    return Fail(Fault::kBadInput, "with --nested or a PROGRAM there is no coverage; add --blind");
  }
  if (!TRY(templates::ChoosePlatform(context.lab, context.progress)).hardware_isolation) return {};
  return Fail(Fault::kBadInput,
              "with KVM the emulator runs in a microVM, where there is no coverage; add --blind, "
              "or start the server with BLASTCELL_ACCEL=tcg, which leaves only the jail around it");
}

Status Fuzz(jobs::Context& context, const Settings& settings, const FrozenDevice& frozen,
            const Path& output, Report& report) {
  const auto fuzzer = TRY(Fuzzer::Open(context, settings, frozen));
  Campaign campaign(context, settings, *fuzzer);
  const Status ran = campaign.Run();
  TRY(context.CheckCancelled());
  if (!ran) report.MarkFailed("the fuzzing stopped: " + ran.error().message);
  return campaign.Conclude(output, report);
}

Status AssistWithFuzzing(jobs::Context& context, const Settings& settings, const std::string& brief,
                         const jobs::TaskLoop& task_loop) {
  const FrozenDevice frozen = TRY(wire::Decode<FrozenDevice>(brief));
  const auto fuzzer = TRY(Fuzzer::Open(context, settings, frozen));
  std::atomic<uint64_t> reported = 0;
  const auto perform = [&](const std::string& task, const Path&) -> Expected<std::string> {
    SharedRound round = TRY(wire::Decode<SharedRound>(task));
    const Deadline end = After(Millis(round.millis));
    for (const std::string& input : round.inputs) {
      if (Now() < end) TRY(fuzzer->Execute(round.index, input));
    }
    TRY(fuzzer->Round(round.index, end));
    std::vector<std::string> ours = fuzzer->CorpusOf(round.index);
    const std::set<std::string> theirs(round.inputs.begin(), round.inputs.end());
    std::erase_if(ours, [&](const std::string& input) { return theirs.contains(input); });
    round.inputs = SomeOf(std::move(ours));
    const uint64_t total = fuzzer->Figures().executions;
    round.executions = total - std::min(total, reported.exchange(total));
    return wire::Encode(round);
  };
  task_loop(settings.cases_at_once, perform);
  return {};
}

}  // namespace blastcell::firmware
