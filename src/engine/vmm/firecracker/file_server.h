#pragma once
#include <memory>
#include <string>

#include "engine/vmm/firecracker/served_files.h"

namespace blastcell::vmm {

// A FUSE filesystem that shows layered images as the raw files that Firecracker wants. Each VM
// sees one folder of it. All folders are on one filesystem so that VMs restored from the same
// snapshot share its memory. Thread-safe.
class FileServer {
 public:
  static Expected<std::shared_ptr<FileServer>> Start();
  virtual ~FileServer() = default;

  class Folder {
   public:
    virtual ~Folder() = default;  // Its files are then gone, even for a process that has them open.
    virtual void Add(const std::string& name, ServedFilePtr file) = 0;
    virtual Expected<Fd> Mount() = 0;  // A detached mount, for jail::Spec::mounts.
    // For reading, and for another process: a server that is killed while it waits for its own
    // answer never ends.
    virtual Expected<Fd> Open(const std::string& name) = 0;
  };
  virtual std::unique_ptr<Folder> NewFolder() = 0;
};

}  // namespace blastcell::vmm
