#pragma once
#include "jobs/firmware/frozen_device.h"
#include "jobs/turns.h"

namespace blastcell::firmware {

// Runs cases, each in its own fork of a frozen device. Thread-safe.
class CaseRunner {
 public:
  static Expected<std::unique_ptr<CaseRunner>> Open(jobs::Context& context, const Options& options,
                                                    const FrozenDevice& frozen);

  // With the retries, and a fault's confirmation in a new VMM.
  [[nodiscard]] CaseReport Run(const Case& one) const;
  [[nodiscard]] CaseReport RunUnlessEnded(const Case& one) const;  // By a request to the job.
  // Once, in a VMM that may have been rewound. `coverage` gets that of a fork that survived.
  [[nodiscard]] Expected<CaseEvidence> RunOnce(const Case& one, const device::Step& step,
                                               std::string* coverage) const;
  [[nodiscard]] Expected<jobs::Guest> Fork(Millis timeout, bool may_rewind) const;
  [[nodiscard]] const FrozenDevice& frozen() const { return frozen_; }

 private:
  CaseRunner(jobs::Context& context, FrozenDevice frozen, sandbox::SnapshotPtr snapshot,
             const Options& options);
  [[nodiscard]] CaseOutcome Decide(const Case& one, device::Step step) const;
  [[nodiscard]] CaseOutcome Try(const Case& one, const device::Step& step, bool may_rewind) const;
  [[nodiscard]] Expected<CaseEvidence> InFork(const jobs::Guest& fork, const Case& one,
                                              const device::Step& step) const;
  [[nodiscard]] Expected<CaseEvidence> Observe(const jobs::Guest& fork, const Case& one,
                                               const device::Step& step) const;
  [[nodiscard]] Expected<CaseEvidence> WithoutAnswer(const jobs::Guest& fork,
                                                     const Error& error) const;

  jobs::Context& context_;
  const FrozenDevice frozen_;
  const sandbox::SnapshotPtr snapshot_;
  const std::shared_ptr<sandbox::VmmPool> vmms_;
  mutable jobs::Turns turns_;
};

}  // namespace blastcell::firmware
