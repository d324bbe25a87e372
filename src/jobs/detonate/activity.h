#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"

// What the tracer saw. Every text in here is the guest's, and may hold any bytes. Times are
// milliseconds on the guest's clock since the sample started, so they include skipped sleeps.
namespace blastcell::detonate {

// One program that ran. A process that executes a second program becomes the parent of a new entry
// with the same pid.
struct Process {
  int id = 0;      // Its index plus one.
  int parent = 0;  // 0: none.
  uint32_t pid = 0;
  uint32_t uid = 0;
  uint32_t euid = 0;
  std::string exe;
  std::string invoked;  // The path that it was started by: a link to `exe`, or a script.
  std::string cwd;
  std::vector<std::string> argv;
  std::string emulator;  // What really runs a foreign program.
  std::string origin;    // "sample", "service" (such as cron), "kernel" or "boot".
  bool forked = false;   // It still runs its parent's program.
  bool argv_cut = false;
  bool network_input = false;
  bool has_children = false;
  int64_t start_ms = 0;
  std::optional<int64_t> end_ms;
  std::optional<int> wait_status;
  int64_t skipped_before_ms = 0;  // Of the run's sleeps, when it started.
  int64_t skipped_ms = 0;         // While it lived. This and the next are set at its exit.
  Deadline exit_heard;            // On the host's clock.
};

struct FileEvent {
  enum class Op {
    kRead,
    kWrite,
    kCreate,
    kTruncate,
    kRemove,
    kRename,
    kLink,
    kSymlink,
    kMkdir,
    kChmod
  };
  Op op = Op::kRead;
  int process = 0;
  int64_t time_ms = 0;
  std::string path;
  std::string other;    // The old name, or a link's target.
  uint32_t mode = 0;    // st_mode, or the new mode for kChmod; 0 if unknown.
  bool stored = false;  // It is on the disk or a tmpfs, unlike a file of /proc.
  int error = 0;        // Why it failed.
};

struct SocketEvent {
  int process = 0;
  int64_t time_ms = 0;
  std::string action;    // "connect", "send", "bind" or "listen".
  std::string protocol;  // "tcp", "udp", "icmp", "raw" or "unix".
  std::string address;
  int port = 0;
  uint64_t count = 1;
  [[nodiscard]] bool LeavesGuest() const;
};

// A system call that was refused or that matters in itself, or an act against the lab: "tamper",
// or "change_cgroup".
struct CallEvent {
  int process = 0;
  int64_t time_ms = 0;
  std::string name;
  std::string text;  // Its path, or what the tampering was.
  int64_t argument = 0;
  int error = 0;
};

// Bytes that exist nowhere on the disk.
struct Content {
  enum class Origin { kDeleted = 1, kTmpfs, kMemfd, kMemory };
  Origin origin = Origin::kDeleted;
  int process = 0;
  std::string path;
  std::string bytes;
  uint64_t size = 0;  // More than `bytes` has, if it was cut.
};

struct Activity {
  std::vector<Process> processes;
  std::vector<FileEvent> files;
  std::vector<SocketEvent> sockets;
  std::vector<CallEvent> calls;
  std::vector<Content> contents;
  uint64_t events = 0;
  uint64_t lost_events = 0;     // The guest's buffer was full.
  uint64_t dropped_events = 0;  // Past our caps.
  uint64_t missed_contents = 0;
  size_t most_alive = 0;
  int64_t skipped_ms = 0;

  [[nodiscard]] const Process* Find(int id) const { return id > 0 ? &processes[id - 1] : nullptr; }
};

// "/a/b" for ("/a", "./c/../b"). Purely by the text.
std::string AbsolutePath(const std::string& cwd, const std::string& path);
std::string_view BaseName(std::string_view path);
bool IsRefusal(int error);  // EPERM or EACCES.
std::string DescribeError(int error);
// Such as "created /tmp/a" or "tried to delete /etc/b (permission denied)".
std::string Describe(const FileEvent& event);
std::string Describe(const CallEvent& event);

}  // namespace blastcell::detonate
