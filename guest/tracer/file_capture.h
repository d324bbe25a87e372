#pragma once
#include <cstdint>
#include <deque>
#include <string>

#include "base/fd.h"
#include "protocol/trace_events.h"

namespace blastcell::guest {

// Sends the host what it will not find on the disk: files that were written and then deleted,
// files in memory, and the memory of processes. fanotify hands over each written file already
// open, so even one that is deleted at once can be read.
class FileCapture {
 public:
  static Expected<FileCapture> Create();
  Status Start();

  void NoteDeletion() { deletion_ = true; }
  void HoldMemfd(uint32_t pid, int64_t fd);
  void CopyMemory(uint32_t pid, uint32_t thread);
  void Collect();  // Takes in the files that were written since the last call.
  void Stop();     // Queues all that is worth sending, and lets go of the rest.

  // Appends BC_CONTENT records until `out` holds `size` bytes.
  void Send(std::string& out, size_t size);
  [[nodiscard]] bool busy() const { return !queue_.empty(); }
  [[nodiscard]] uint64_t missed() const { return missed_; }

 private:
  struct File {
    Fd fd;
    uint32_t pid = 0;
    int origin = 0;  // A bc_origin, or 0 for a file that is on the disk.
    uint64_t device = 0;
    uint64_t inode = 0;
    std::string path;
    uint64_t size = 0;
    uint64_t true_size = 0;
    uint64_t sent = 0;
  };
  void Hold(Fd fd, uint32_t pid, int origin);
  void Release(File file);
  void Unwatch();

  Fd notify_;
  uint64_t root_device_ = 0;
  std::deque<File> held_;
  std::deque<File> queue_;
  bool deletion_ = false;
  uint64_t files_left_ = 0;
  uint64_t bytes_left_ = 0;
  uint64_t processes_left_ = 0;
  uint64_t memory_left_ = 0;
  uint64_t missed_ = 0;
};

}  // namespace blastcell::guest
