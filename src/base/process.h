#pragma once
#include <sys/types.h>

#include <string>
#include <vector>

#include "base/files.h"
#include "base/log.h"

namespace blastcell {

struct ProcessSpec {
  std::vector<std::string> argv;  // A name without a slash is looked up with FindProgram.
  std::vector<std::string> env;   // NAME=VALUE, on top of ours unless `clean_env`.
  bool clean_env = false;
  // fds[n] becomes the child's descriptor n; -1 and missing standard ones are /dev/null.
  std::vector<int> fds;
};

// Owns a trusted child process, in a session of its own. Anything that handles hostile bytes
// belongs in engine/jail/jail.h instead. Destruction kills the child's process group and reaps it.
class Process {
 public:
  static Expected<Process> Start(const ProcessSpec& spec);
  Process(Process&& other) noexcept = default;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] int pidfd() const { return pidfd_.get(); }  // Readable once the child has ended.
  // The exit code, or 128 plus the signal. Thread-safe and repeatable.
  [[nodiscard]] Expected<int> Wait(Deadline deadline = kNever) const;
  void Detach() { pidfd_.Reset(); }  // Lets the child outlive this object.

 private:
  Process(pid_t pid, Fd pidfd) : pid_(pid), pidfd_(std::move(pidfd)) {}
  pid_t pid_;
  Fd pidfd_;
};

struct ToolResult {
  int status = 0;  // As from Process::Wait.
  std::string output;

  [[nodiscard]] std::string LastLines() const;  // Printable.
};

// As RunTool, for a caller who decides on the exit status.
Expected<ToolResult> RunToolForStatus(ProcessSpec spec, Deadline deadline,
                                      const Progress& progress = NoProgress);

// Runs a trusted tool to its end and returns what it printed, standard error included, up to
// 16 MiB. Each line also goes to `progress`. A non-zero exit is an error that quotes the last
// lines.
Expected<std::string> RunTool(ProcessSpec spec, Deadline deadline,
                              const Progress& progress = NoProgress);

}  // namespace blastcell
