#pragma once
#include <string>
#include <vector>

#include "base/files.h"

namespace blastcell::jobs {

struct EvidenceFile {
  std::string name;  // Relative to the job's output.
  uint64_t size = 0;
};

// One job's files: `inputs`, `work`, and the output, which is `staged` until it is committed.
class Folder {
 public:
  Folder(const Path& home, const std::string& id) : root_(home / "jobs" / id) {}
  [[nodiscard]] Path inputs() const { return root_ / "inputs"; }
  [[nodiscard]] Path work() const { return root_ / "work"; }
  [[nodiscard]] Path staged() const { return root_ / "staged"; }
  [[nodiscard]] Path output() const { return root_ / "output"; }

  [[nodiscard]] Status Create(TempFolder files) const;  // Durably.
  [[nodiscard]] Status BeginRun() const;                // Keeps `work`, and empties the output.
  // Adds the reports to what is staged, and makes it the durable output.
  [[nodiscard]] Status Commit(const std::string& report_json, const std::string& html) const;
  void DropScratch() const;
  void Remove() const { RemoveTree(root_); }

  [[nodiscard]] Expected<std::vector<EvidenceFile>> ListOutput() const;
  [[nodiscard]] Expected<Fd> OpenOutput(const std::string& name) const;  // Follows no link.
  [[nodiscard]] Expected<TempFolder> CopyInputs(const Path& scratch) const;

 private:
  Path root_;
};

}  // namespace blastcell::jobs
