#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/clock.h"

// What the host and the agent say to each other, in the encoding of base/wire.h. Snapshots hold
// running agents, so a message may only grow at its end.
namespace blastcell::protocol {

struct Hello {
  int64_t time_ms = 0;  // The wall clock to set.
  // Not empty for a new machine: the agent reseeds the kernel's generator with it, and lets go of
  // the old machine's streams. Their commands run on, unheard.
  std::string entropy;
  std::string hostname;  // Empty: unchanged.
  void Fields(auto& field) { field(time_ms, entropy, hostname); }
};

struct Welcome {
  uint32_t version = 0;
  std::string error;  // Why the Hello could not be applied.
  void Fields(auto& field) { field(version, error); }
};

struct Number {
  uint64_t value = 0;
  void Fields(auto& field) { field(value); }
};

struct Refusal {
  int code = 0;  // errno
  std::string message;
  void Fields(auto& field) { field(code, message); }
};

struct FileRequest {
  std::string path;
  uint32_t mode = 0;
  std::string owner;
  void Fields(auto& field) { field(path, mode, owner); }
};

struct Command {
  std::vector<std::string> argv;  // argv[0] is looked up on the guest's PATH.
  std::vector<std::string> env;   // NAME=VALUE, on top of PATH, HOME, USER, SHELL and LANG.
  std::string user = "root";      // A name or number from the guest's /etc/passwd.
  std::string cwd;                // Default: the user's home.
  uint64_t timeout_ms = 0;        // Then every descendant is killed. 0: none.
  // By default a command ends when its first process does, and its descendants live on.
  bool wait_for_descendants = false;
  bool with_input = false;  // Otherwise standard input is /dev/null.
  uint16_t rows = 0;        // Not 0: run on a terminal of this size.
  uint16_t columns = 0;
  void Fields(auto& field) {
    field(argv, env, user, cwd, timeout_ms, wait_for_descendants, with_input, rows, columns);
  }
};

// How a command ended. None of these is a failure of the lab.
struct Ending {
  enum class Kind { kExited, kSignaled, kTimedOut, kNotStarted };
  Kind kind = Kind::kNotStarted;
  int code = 0;  // The first process's exit code or signal; errno for kNotStarted.
  uint32_t pid = 0;
  uint64_t duration_ms = 0;
  std::string reason;  // For kNotStarted.
  // Whether the first process had ended by itself. With kTimedOut, `code` is then its shell status.
  bool first_ended = false;
  void Fields(auto& field) { field(kind, code, pid, duration_ms, reason, first_ended); }
};

struct FileInfo {
  std::string name;
  uint32_t mode = 0;  // st_mode, with the file's type.
  uint64_t size = 0;
  int64_t mtime = 0;  // Seconds.
  uint32_t uid = 0;
  std::string target;  // Of a symbolic link.
  void Fields(auto& field) { field(name, mode, size, mtime, uid, target); }
};

inline constexpr size_t kMaxListing = 100'000;

struct Listing {
  std::vector<FileInfo> entries;
  void Fields(auto& field) { field(entries); }
};

}  // namespace blastcell::protocol
