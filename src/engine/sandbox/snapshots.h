#pragma once
#include <memory>
#include <string>
#include <vector>

#include "engine/sandbox/layer_files.h"
#include "engine/sandbox/snapshot.h"
#include "engine/store/store.h"

namespace blastcell::sandbox {

class SharedFiles;

// The durable snapshots of one host, and the files behind them. Thread-safe.
class Snapshots {
 public:
  // With `shared_files` (engine/sandbox/membership.h), the files are kept there and not in `home`.
  static Expected<std::unique_ptr<Snapshots>> Open(const Path& home, store::Store& store,
                                                   SharedFiles* shared_files = nullptr);
  ~Snapshots();

  // Makes a snapshot durable, together with `also`. Nothing is recorded unless all of it is.
  Status Keep(const SnapshotPtr& snapshot, std::vector<store::Change> also = {});
  Expected<SnapshotPtr> Get(const std::string& id);
  Expected<std::vector<SnapshotInfo>> List();
  // Forgets a snapshot, together with `also`. Its descendants are unharmed.
  Status Remove(const std::string& id, std::vector<store::Change> also = {});
  // Changes what is known of a snapshot, together with `also`.
  Status Change(const std::string& id, const std::function<void(SnapshotInfo&)>& change,
                std::vector<store::Change> also = {});
  // Whether a guest may be given these parts, as far as damage goes. Both are quick, unless a file
  // has changed (engine/sandbox/layer_files.h).
  Status CheckDisk(const image::Image& disk);
  Status CheckMemory(const Snapshot& snapshot);  // With the devices.
  // Forgets expired snapshots, then deletes the files that no snapshot or sandbox needs.
  Expected<Freed> Collect();

  // Copies in a kernel or an initrd, and returns its id, which is its SHA-256. It stays for as
  // long as a snapshot names it, and at least until the server stops.
  Expected<std::string> AddFile(const Path& file);
  [[nodiscard]] Path FilePath(const std::string& id) const;
  Status FetchFile(const std::string& id);  // Makes sure that it is at its FilePath, and whole.
  [[nodiscard]] const Path& layer_folder() const;  // Where to create layers.
  [[nodiscard]] LayerFiles& layer_files();
  [[nodiscard]] SharedFiles* shared_files() const;

 private:
  struct State;
  explicit Snapshots(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

// One checksummed file that holds a snapshot and all that it needs (docs/formats.md).
Status ExportSnapshot(Snapshots& snapshots, const Snapshot& snapshot, const Sink& sink);
// Reads such a file, which may be hostile, into a new snapshot that the caller may Keep.
// kBadInput for a damaged one.
Expected<std::shared_ptr<Snapshot>> ImportSnapshot(Snapshots& snapshots, const Source& source);

}  // namespace blastcell::sandbox
