#include "jobs/firmware/fuzz/fuzzer.h"

#include <bit>

#include "base/text.h"
#include "jobs/firmware/fuzz/input.h"
#include "jobs/firmware/fuzz/mutator.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxRemembered = 1 << 20;
constexpr int kTriesOfAnExecution = 3;

// A jump to wherever the input says has another address each time.
std::string FaultIn(const Case& one, const CaseEvidence& evidence) {
  const CaseOutcome outcome = JudgeCase(one, evidence);
  if (!outcome.is_fault()) return "";
  if (evidence.crashes.empty()) return Cat("port ", one.port, ": ", Printable(outcome.reason));
  const std::string place = evidence.crashes[0].place.value_or("");
  const bool is_in_a_file = place.find('+') != std::string::npos;
  return Cat(Printable(outcome.reason), is_in_a_file ? " at " + place : " outside any file's code");
}

}  // namespace

Expected<std::unique_ptr<Fuzzer>> Fuzzer::Open(jobs::Context& context, const Settings& settings,
                                               const FrozenDevice& frozen) {
  auto runner = TRY(CaseRunner::Open(context, settings.options, frozen));
  return std::unique_ptr<Fuzzer>(new Fuzzer(context, settings, std::move(runner)));
}

Fuzzer::Fuzzer(jobs::Context& context, const Settings& settings, std::unique_ptr<CaseRunner> runner)
    : context_(context),
      settings_(settings),
      runner_(std::move(runner)),
      blind_(settings.options.blind.value_or(false)) {}

Expected<Fuzzer::Execution> Fuzzer::Run(size_t index, const std::string& input) {
  const Case one = WithInput(settings_.cases.cases.at(index), input);
  Expected<device::Step> step = runner_->frozen().StepOf(one);
  if (!step) return Execution();  // Its names fill in too much.
  step->hasty = true;
  std::unique_lock lock(mutex_);
  // A hang is tried with the case's whole timeout at the end.
  if (const auto usual = usual_.find(index); usual != usual_.end()) {
    step->timeout_ms = std::min<uint32_t>(step->timeout_ms, (2s + 20 * usual->second) / 1ms);
  }
  lock.unlock();
  for (int tries = 1;; ++tries) {
    const Deadline start = Now();
    std::string counters;
    const auto evidence = runner_->RunOnce(one, *step, blind_ ? nullptr : &counters);
    if (!evidence && tries < kTriesOfAnExecution && !context_.cancelled()) continue;
    if (!evidence) return Failure(evidence.error());
    ++executions_;
    const auto took = std::chrono::ceil<Millis>(Now() - start);
    Execution execution = {FaultIn(one, *evidence), FeaturesOf(counters)};
    lock.lock();
    // An input that is turned away at once says little about how long the case may take.
    if (input == InputOf(settings_.cases.cases[index])) usual_[index] = took;
    return execution;
  }
}

void Fuzzer::Record(size_t index, const std::string& input, const std::string& fault) {
  const std::lock_guard lock(mutex_);
  if (!faults_.contains(fault) && faults_.size() == kMaxFaultGroups) {
    lost_faults_ = true;
    return;
  }
  const FaultGroup first = {.name = fault,
                            .first_seconds = static_cast<uint64_t>((Now() - start_) / 1s)};
  Fault& known = faults_.try_emplace(fault, Fault{index, input, first}).first->second;
  ++known.group.inputs;
  if (input.size() < known.input.size())
    std::tie(known.index, known.input) = std::tie(index, input);
}

Expected<Features> Fuzzer::Execute(size_t index, const std::string& input) {
  std::unique_lock lock(mutex_);
  if (const auto known = corpus_[index].find(input); known != corpus_[index].end()) {
    return known->second;
  }
  if (executed_.size() == kMaxRemembered) executed_.clear();
  if (!executed_.insert(std::hash<std::string>()(input) + index).second) return Features();
  lock.unlock();
  const Execution first = TRY(Run(index, input));
  if (!first.fault.empty()) {
    Record(index, input, first.fault);
    return Features();
  }
  const bool is_seed = input == InputOf(settings_.cases.cases[index]);
  lock.lock();
  bool is_new = false;
  bool has_new_block = false;
  if (!reached_.HasAll(first.features)) {
    lock.unlock();
    const Execution second = TRY(Run(index, input));
    lock.lock();
    const uint64_t blocks = reached_.blocks();
    is_new = reached_.Add(first.features, second.features);
    has_new_block = reached_.blocks() > blocks;
  }
  Features stable = reached_.StablePartOf(first.features);
  lost_inputs_ = lost_inputs_ || (is_new && corpus_size_ >= kMaxCorpus);
  if (is_seed || (is_new && corpus_size_ < kMaxCorpus)) {
    corpus_[index][input] = stable;
    ++corpus_size_;
    if (is_seed || has_new_block) sweeps_[index].Add(input);
  }
  return stable;
}

Expected<std::vector<std::string>> Fuzzer::WordsFor(const Case& one) {
  const bool is_udp = one.kind == CaseKind::kUdp;
  const std::lock_guard lock(words_mutex_);
  if (!words_.contains({is_udp, one.port})) {
    const jobs::Guest fork = TRY(runner_->Fork(0ms, true));
    const auto words = TRY(WordsOn(*fork, {.protocol = is_udp ? "udp" : "tcp", .port = one.port}));
    word_count_ += words.size();
    words_[{is_udp, one.port}] = words;
  }
  return words_[{is_udp, one.port}];
}

Status Fuzzer::Round(size_t index, Deadline end) {
  const Case& one = settings_.cases.cases.at(index);
  Mutations mutations = {
      .corpus = {InputOf(one)},
      .blind = blind_,
      .is_over = [&] { return Now() > end || context_.request() != model::Request::kNone; },
      .execute = std::bind_front(&Fuzzer::Execute, this, index)};
  mutations.words = TRY(WordsFor(one));
  TRY(Execute(index, InputOf(one)));
  const Deadline sweep_end = Now() + (end - Now()) * 2 / 3;
  while (Now() < sweep_end && !mutations.is_over()) {
    std::unique_lock lock(mutex_);
    const std::optional<std::string> input = sweeps_[index].Next(mutations.words);
    lock.unlock();
    if (!input) break;
    TRY(Execute(index, *input));
  }
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [input, features] : corpus_[index]) mutations.corpus.push_back(input);
  }
  return RunMutator(mutations, context_.scratch);
}

Expected<std::string> Fuzzer::Minimise(const Fault& fault, Deadline end) {
  std::string input = fault.input;
  for (size_t size = std::bit_floor(input.size()); size > 0; size /= 2) {
    for (size_t at = 0; at < input.size() && Now() < end && !context_.cancelled();) {
      const std::string shorter = std::string(input).erase(at, size);
      if (TRY(Run(fault.index, shorter)).fault == fault.group.name) {
        input = shorter;
      } else {
        at += size;
      }
    }
  }
  return input;
}

std::vector<std::string> Fuzzer::CorpusOf(size_t index) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> inputs;
  if (const auto found = corpus_.find(index); found != corpus_.end()) {
    for (const auto& [input, features] : found->second) inputs.push_back(input);
  }
  for (const auto& [name, fault] : faults_) {
    if (fault.index == index) inputs.push_back(fault.input);
  }
  return inputs;
}

std::vector<Fuzzer::Fault> Fuzzer::Faults() const {
  const std::lock_guard lock(mutex_);
  std::vector<Fault> all;
  all.reserve(faults_.size());
  for (const auto& [name, fault] : faults_) all.push_back(fault);
  return all;
}

Fuzzing Fuzzer::Figures() const {
  const std::lock_guard lock(mutex_);
  return {.blind = blind_,
          .seconds = static_cast<uint64_t>((Now() - start_) / 1s),
          .executions = executions_,
          .blocks = reached_.blocks(),
          .corpus = corpus_size_,
          .words = word_count_};
}

std::vector<std::string> Fuzzer::Cuts() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> cuts;
  if (lost_inputs_) cuts.push_back(Cat("the corpus reached its limit of ", kMaxCorpus, " inputs"));
  if (lost_faults_) cuts.push_back(Cat("only the first ", kMaxFaultGroups, " faults are listed"));
  return cuts;
}

}  // namespace blastcell::firmware
