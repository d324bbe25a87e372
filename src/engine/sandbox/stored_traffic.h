#pragma once
#include "base/files.h"
#include "engine/network/internet.h"

namespace blastcell::sandbox {

// A sandbox's traffic from before its hibernations. Each stretch for which it was awake has a
// folder, numbered from 1, with the link's report and evidence.
class StoredTraffic {
 public:
  StoredTraffic(const Path& home, const std::string& sandbox) : root_(home / "traffic" / sandbox) {}

  // Deletes that of the sandboxes for which `exists` is false.
  static void Sweep(const Path& home, const std::function<bool(const std::string&)>& exists);

  [[nodiscard]] Status Add(network::Link& link) const;
  void DropLast() const { RemoveTree(FolderOf(Count())); }
  void Remove() const { RemoveTree(root_); }

  [[nodiscard]] Expected<std::vector<model::Traffic>> Reports() const;  // The oldest first.
  [[nodiscard]] Path FolderOf(int64_t stretch) const { return root_ / Cat(stretch); }

 private:
  [[nodiscard]] int64_t Count() const;

  Path root_;
};

}  // namespace blastcell::sandbox
