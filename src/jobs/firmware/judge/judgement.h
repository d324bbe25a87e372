#pragma once
#include "jobs/firmware/report.h"

// This folder decides what the evidence means. Its functions are pure: they start no guest, and
// read no file and no clock.
namespace blastcell::firmware {

// What one kind of evidence adds to a report.
struct Judgement {
  std::vector<Finding> findings;
  std::vector<std::string> problems;  // Each makes the report incomplete.

  void AddTo(Report& report) const {
    if (!report.findings) report.findings.emplace();
    report.findings->insert(report.findings->end(), findings.begin(), findings.end());
    for (const std::string& problem : problems) report.MarkIncomplete(problem);
  }
};

}  // namespace blastcell::firmware
