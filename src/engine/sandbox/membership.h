#pragma once
#include <functional>

#include "engine/sandbox/snapshots.h"

// What a lab needs in order to be one of several.
namespace blastcell::sandbox {

// Where the files behind snapshots are kept for all hosts. Thread-safe.
class SharedFiles {
 public:
  virtual ~SharedFiles() = default;

  // Uploads what is missing. None of it is collected for as long as the result is held.
  virtual Expected<std::shared_ptr<void>> Publish(const std::vector<image::LayerPtr>& layers,
                                                  const std::vector<Path>& files) = 0;
  // The layer's pages arrive when they are read. It is not collected while it is open.
  virtual Expected<image::LayerPtr> OpenLayer(const std::string& id) = 0;
  virtual Status FetchFile(const std::string& id, const Sink& sink) = 0;

  // Readies a snapshot for a restore, and fetches ahead the pages that it is known to need. The
  // result fails if a page could not be had since.
  virtual Expected<std::function<Status()>> Stream(const Snapshot& snapshot) = 0;
};

struct Membership {
  std::string worker;
  store::Store& store;
  SharedFiles& shared_files;
  // Tell the fleet where a sandbox is.
  std::function<Status(const std::string& id)> arrived;
  std::function<void(const std::string& id)> left;
};

}  // namespace blastcell::sandbox
