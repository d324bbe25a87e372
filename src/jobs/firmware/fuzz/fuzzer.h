#pragma once
#include <atomic>
#include <map>
#include <mutex>
#include <unordered_set>

#include "jobs/firmware/case_runner.h"
#include "jobs/firmware/fuzz/features.h"
#include "jobs/firmware/fuzz/sweep.h"

namespace blastcell::firmware {

inline constexpr size_t kMaxCorpus = 2000;
inline constexpr size_t kMaxFaultGroups = 50;

// Executes the inputs of one host, and keeps those that reach new code or break the device. Cases
// go by their index in the file. Thread-safe.
class Fuzzer {
 public:
  struct Fault {
    size_t index = 0;
    std::string input;  // The shortest.
    FaultGroup group;
  };

  static Expected<std::unique_ptr<Fuzzer>> Open(jobs::Context& context, const Settings& settings,
                                                const FrozenDevice& frozen);

  // Mutates a case's corpus until the deadline, or until the job is asked to end.
  Status Round(size_t index, Deadline end);
  Expected<Features> Execute(size_t index, const std::string& input);
  // A shorter input that breaks the device in the same place, as far as there is time.
  Expected<std::string> Minimise(const Fault& fault, Deadline end);

  [[nodiscard]] const CaseRunner& runner() const { return *runner_; }
  [[nodiscard]] std::vector<std::string> CorpusOf(size_t index) const;  // With its faults' inputs.
  [[nodiscard]] std::vector<Fault> Faults() const;
  [[nodiscard]] Fuzzing Figures() const;  // Without its faults.
  [[nodiscard]] std::vector<std::string> Cuts() const;

 private:
  struct Execution {
    std::string fault;  // Its group's name, if it broke the device.
    Features features;
  };
  Fuzzer(jobs::Context& context, const Settings& settings, std::unique_ptr<CaseRunner> runner);
  Expected<Execution> Run(size_t index, const std::string& input);
  Expected<std::vector<std::string>> WordsFor(const Case& one);
  void Record(size_t index, const std::string& input, const std::string& fault);

  jobs::Context& context_;
  const Settings& settings_;
  const std::unique_ptr<CaseRunner> runner_;
  const bool blind_;
  const Deadline start_ = Now();
  std::atomic<uint64_t> executions_ = 0;

  std::mutex words_mutex_;  // Held while they are read from the device.
  std::map<std::pair<bool, uint16_t>, std::vector<std::string>> words_;  // By UDP and port.
  std::atomic<uint64_t> word_count_ = 0;

  mutable std::mutex mutex_;
  FeatureSet reached_;
  std::map<size_t, std::map<std::string, Features>> corpus_;
  size_t corpus_size_ = 0;
  std::map<size_t, Sweep> sweeps_;
  std::unordered_set<size_t> executed_;  // Hashes.
  std::map<size_t, Millis> usual_;       // How long each case takes as it is.
  std::map<std::string, Fault> faults_;
  bool lost_inputs_ = false;
  bool lost_faults_ = false;
};

}  // namespace blastcell::firmware
