#pragma once
#include <string>

#include "base/files.h"
#include "jobs/triage/judge/version_evidence.h"

namespace blastcell::triage {

// The evidence of a sweep under way. It outlives its job, so that the same sweep
// resumes after a crash of the server and after Ctrl-C alike. One that nobody takes up is deleted
// a week later, by the next sweep.
class Checkpoint {
 public:
  // `key` stands for all that the sweep depends on. While another job holds that key, this one
  // gets `fallback`, which only it knows.
  static Expected<Checkpoint> Open(const Path& home, const std::string& key, const Path& fallback);

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] VersionEvidence Load(const std::string& version) const;  // Blank if there is none.
  [[nodiscard]] Status Save(const VersionEvidence& evidence) const;
  void Discard() const { RemoveTree(folder_); }

 private:
  Path folder_;
  Fd lock_;
};

}  // namespace blastcell::triage
