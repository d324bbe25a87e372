#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/behaviour.h"

// What the tracer saw. Every text in here is the guest's, and may hold any bytes. Times are
// milliseconds on the guest's clock since the sample started, so they include skipped sleeps.
namespace blastcell::behaviour {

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
  std::string alias;     // What it calls itself, if that is not its program's name.
  model::ProcessOrigin origin = model::ProcessOrigin::kSample;
  bool forked = false;  // It still runs its parent's program.
  bool script = false;  // `invoked` is a script, and argv[0] is from its #! line.
  bool argv_cut = false;
  bool network_input = false;
  bool has_children = false;
  uint64_t input_pipe = 0;  // An inode, or 0 if its standard input is no pipe.
  uint64_t output_pipe = 0;
  int64_t start_ms = 0;
  std::optional<int64_t> end_ms;
  std::optional<int> wait_status;
  int64_t skipped_before_ms = 0;  // Of the run's sleeps, when it started.
  int64_t skipped_ms = 0;         // While it lived. This and the next are set at its exit.
  int64_t exit_heard_ms = 0;      // On the host's steady clock.

  static void Annotate(codec::Notes<Process>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Process, (),
                      (id, parent, pid, uid, euid, exe, invoked, cwd, argv, emulator, alias, origin,
                       forked, script, argv_cut, network_input, has_children, input_pipe,
                       output_pipe, start_ms, end_ms, wait_status, skipped_before_ms, skipped_ms,
                       exit_heard_ms))

struct FileEvent {
  enum class Op {
    kRead,
    kWrite,
    kCreate,
    kTruncate,
    kDelete,
    kRename,
    kLink,
    kSymlink,
    kMkdir,
    kChmod,
    kMknod
  };
  BOOST_DESCRIBE_NESTED_ENUM(Op, kRead, kWrite, kCreate, kTruncate, kDelete, kRename, kLink,
                             kSymlink, kMkdir, kChmod, kMknod)

  Op op = Op::kRead;
  int process = 0;
  int64_t time_ms = 0;
  std::string path;
  std::string other;    // The old name, or a link's target.
  uint32_t mode = 0;    // st_mode, or the new mode for kChmod; 0 if unknown.
  bool stored = false;  // It is on the disk or a tmpfs, unlike a file of /proc.
  int error = 0;        // Why it failed.

  static void Annotate(codec::Notes<FileEvent>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(FileEvent, (), (op, process, time_ms, path, other, mode, stored, error))

struct SocketEvent {
  int process = 0;
  int64_t time_ms = 0;
  model::SocketAction action = model::SocketAction::kConnect;
  model::SocketProtocol protocol = model::SocketProtocol::kTcp;
  std::string address;
  int port = 0;
  uint64_t count = 1;
  std::vector<int64_t> repeated_ms;  // The times of the first few after `time_ms`.

  [[nodiscard]] bool LeavesGuest() const;
  static void Annotate(codec::Notes<SocketEvent>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(SocketEvent, (),
                      (process, time_ms, action, protocol, address, port, count, repeated_ms))

// A system call that was refused or that matters in itself, or one of the acts that
// docs/signatures.md lists as operations, such as "tamper".
struct CallEvent {
  int process = 0;
  int64_t time_ms = 0;
  std::string name;
  std::string text;  // Its path, the new name, or what the tampering was.
  int64_t argument = 0;
  int error = 0;
  std::string attribute;  // The extended attribute that it sets.

  static void Annotate(codec::Notes<CallEvent>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(CallEvent, (), (process, time_ms, name, text, argument, error, attribute))

// Bytes that exist nowhere on the disk.
struct Content {
  enum class Origin { kDeleted = 1, kTmpfs, kMemfd, kMemory };
  BOOST_DESCRIBE_NESTED_ENUM(Origin, kDeleted, kTmpfs, kMemfd, kMemory)

  Origin origin = Origin::kDeleted;
  int process = 0;
  std::string path;   // For memory, the file of the host that holds it.
  std::string bytes;  // Of the others.
  uint64_t size = 0;  // More than `bytes` has, if it was cut.
};
BOOST_DESCRIBE_STRUCT(Content, (), (origin, process, path, bytes, size))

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
  uint64_t failed_starts = 0;  // Commands of units that systemd could not run.
  size_t most_alive = 0;
  int64_t skipped_ms = 0;

  [[nodiscard]] const Process* Find(int id) const { return id > 0 ? &processes[id - 1] : nullptr; }
  static void Annotate(codec::Notes<Activity>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Activity, (),
                      (processes, files, sockets, calls, contents, events, lost_events,
                       dropped_events, missed_contents, failed_starts, most_alive, skipped_ms))

inline constexpr int kNotFoundStatus = 127;  // How a shell ends that cannot find a program.

// A process as a report refers to it.
codec::Nullable<int> IdOrNull(int process);

// "/a/b" for ("/a", "./c/../b"). Purely by the text.
std::string AbsolutePath(const std::string& cwd, const std::string& path);
std::string_view BaseName(std::string_view path);
bool IsRefusal(int error);  // EPERM or EACCES.
std::string DescribeError(int error);
// Such as "created /tmp/a" or "tried to delete /etc/b (permission denied)".
std::string Describe(const FileEvent& event);
std::string Describe(const CallEvent& event);

}  // namespace blastcell::behaviour
