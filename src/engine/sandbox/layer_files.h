#pragma once
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "engine/image/layer.h"
#include "engine/store/store.h"

namespace blastcell::sandbox {

struct Freed {
  uint64_t snapshots = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::vector<std::string> notes;  // What could not be freed, and why.

  void Delete(const Path& file);  // And counts it, if it was there.
};

// The folder `layers/`. Each layer has a record before it has a file, and only such a file is ever
// deleted.
//
// All that we read of a layer is checked as it is read. But a VMM maps memory by itself, and
// reading all of that at every restore would make large guests slow. So a layer is read whole when
// its file may have changed since the last time, which the file's stamp tells, and again in the
// background, for damage that leaves no trace there. Thread-safe.
class LayerFiles {
 public:
  using Alarm = std::function<void(const std::string& layer, const Error& damage)>;

  LayerFiles(Path folder, store::Store& store) : folder_(std::move(folder)), store_(store) {}

  [[nodiscard]] const Path& folder() const { return folder_; }
  static bool IsId(std::string_view name);
  static Path ChecksumsOf(const Path& layer) { return Cat(layer, ".sums"); }

  Expected<image::LayerPtr> Open(const std::string& id);
  // Names those that have no name yet. Must not overlap with Sweep.
  Status Keep(const std::vector<image::LayerPtr>& layers);
  // Whether another process may be given its descriptor. `is_memory`: it will be mapped.
  Status Check(const image::LayerPtr& layer, bool is_memory);
  Status Sweep(const std::set<std::string>& needed, Freed& freed);  // Spares those in use, too.

  // Begins and ends the checks in the background.
  void Watch(Alarm alarm);
  void StopWatching() { watcher_ = {}; }

 private:
  struct Named {
    std::weak_ptr<const image::Layer> layer;
    std::string stamp;  // Of its file when it was last found whole,
    std::string boot;   // and since which start of the host.
    bool mapped = false;
    bool due = false;  // For a check in the background.
    Deadline next_due;
  };

  image::LayerPtr Find(const std::string& id);
  Status AddChecksums(const image::Layer& layer);
  Status Verify(const image::Layer& layer, const std::stop_token& stop = {});
  bool IsTrusted(const image::Layer& layer, bool is_memory);
  void AddMissingChecksums(const std::stop_token& stop);
  void CheckMapped(const std::stop_token& stop, const Alarm& alarm);

  const Path folder_;
  store::Store& store_;
  std::mutex opening_;    // Held by whatever opens or deletes files. Taken before `mutex_`.
  std::mutex verifying_;  // So that many restores of one snapshot read it once.
  std::mutex mutex_;
  std::map<std::string, Named> named_;
  std::jthread watcher_;
};

}  // namespace blastcell::sandbox
