#include "behaviour/recorder.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "behaviour/program.h"
#include "behaviour/systemd.h"

namespace blastcell::behaviour {
namespace {

using Op = FileEvent::Op;
constexpr size_t kMaxTasks = 100'000;
constexpr uint64_t kMaxRepeats = 16;
constexpr uint64_t kMaxSkippedMs = 1ULL << 40;

Process ProgramOf(const Record& record) {
  Process process{.pid = record.pid, .uid = record.uid, .euid = record.euid, .exe = record.Walk(0)};
  process.cwd = record.Walk(1);
  process.invoked = AbsolutePath(process.cwd, record.String(2));
  std::string_view arguments = record.texts[3];
  process.argv_cut = static_cast<uint64_t>(record.b) > arguments.size();
  if (arguments.ends_with('\0')) arguments.remove_suffix(1);
  process.argv = Split(arguments, '\0');
  process.network_input = record.c != 0;
  if (process.exe.starts_with("/usr/bin/qemu-") && process.argv.size() > 1 &&
      AbsolutePath(process.cwd, process.argv[1]) == process.invoked) {
    process.emulator = std::exchange(process.exe, process.invoked);
    process.argv.erase(process.argv.begin());
  }
  process.script = record.d != 0 && process.emulator.empty();
  if (StartedUnderFalseName(process)) process.alias = process.argv[0];
  return process;
}

size_t TextBytes(const Process& process) {
  size_t size =
      process.exe.size() + process.invoked.size() + process.cwd.size() + process.alias.size();
  for (const std::string& word : process.argv) size += word.size() + sizeof(std::string);
  return size;
}

Op OpOfOpen(int64_t flags, bool created) {
  if (created) return Op::kCreate;
  if ((flags & O_TRUNC) != 0) return Op::kTruncate;
  return (flags & O_ACCMODE) == O_RDONLY ? Op::kRead : Op::kWrite;
}

// What a failed system call would have done to a file.
std::optional<Op> OpOfCall(std::string_view name, int64_t flags) {
  if (name.starts_with("open")) return OpOfOpen(flags, false);
  constexpr std::array<std::pair<std::string_view, Op>, 11> kOps = {{{"creat", Op::kCreate},
                                                                     {"unlink", Op::kDelete},
                                                                     {"rmdir", Op::kDelete},
                                                                     {"rename", Op::kRename},
                                                                     {"link", Op::kLink},
                                                                     {"symlink", Op::kSymlink},
                                                                     {"mkdir", Op::kMkdir},
                                                                     {"mknod", Op::kMknod},
                                                                     {"chmod", Op::kChmod},
                                                                     {"fchmod", Op::kChmod},
                                                                     {"truncate", Op::kTruncate}}};
  for (const auto& [prefix, op] : kOps) {
    if (name.starts_with(prefix)) return op;
  }
  return std::nullopt;
}

}  // namespace

Recorder::Recorder(Activity& activity, model::ProcessOrigin origin, bool with_services)
    : activity_(&activity), origin_(origin), with_services_(with_services) {
  for (const Process& process : activity.processes) {
    start_ms_ = std::max(start_ms_, process.end_ms.value_or(process.start_ms));
    // A service outlasts the watch in which it started, and triggers run in the same boot.
    if (origin == model::ProcessOrigin::kTrigger && !process.end_ms) {
      tasks_[process.pid] = {.role = Task::Role::kShown, .process = process.id, .adopted = true};
    }
  }
  if (!activity.files.empty()) start_ms_ = std::max(start_ms_, activity.files.back().time_ms);
  if (!activity.sockets.empty()) start_ms_ = std::max(start_ms_, activity.sockets.back().time_ms);
}

void Recorder::Feed(std::string_view bytes) {
  garbled_ = !reader_.Feed(bytes, [this](const Record& record) { Handle(record); });
}

int64_t Recorder::TimeOf(const Record& record) const {
  return start_ms_ + (std::max<uint64_t>(record.time_ns, start_ns_) - start_ns_) / 1'000'000;
}

bool Recorder::HasRoom(size_t text_bytes) {
  const size_t events =
      activity_->files.size() + activity_->sockets.size() + activity_->calls.size();
  const bool room = events < kMaxEvents && text_bytes_ + text_bytes <= kMaxTextBytes;
  if (room) text_bytes_ += text_bytes;
  if (!room) ++activity_->dropped_events;
  return room;
}

int Recorder::AddProcess(Process process) {
  if (activity_->processes.size() >= kMaxProcesses) {
    ++activity_->dropped_events;
    return 0;
  }
  if (!HasRoom(TextBytes(process))) return 0;
  process.id = static_cast<int>(activity_->processes.size()) + 1;
  if (process.parent != 0) activity_->processes[process.parent - 1].has_children = true;
  last_process_[process.pid] = process.id;
  return activity_->processes.emplace_back(std::move(process)).id;
}

void Recorder::Show(Task& task) {
  if (std::exchange(task.role, Task::Role::kShown) == Task::Role::kShown) return;
  activity_->most_alive = std::max(activity_->most_alive, ++alive_);
}

Recorder::Task* Recorder::Shown(const Record& record) {
  if (tasks_.size() >= kMaxTasks && !tasks_.contains(record.pid)) return nullptr;
  Task& task = tasks_[record.pid];
  if (task.role == Task::Role::kService && with_services_ && record.pid != BC_AGENT &&
      record.pid != BC_INIT) {
    if (task.process == 0) {
      task.process = AddProcess({.pid = record.pid,
                                 .uid = record.uid,
                                 .euid = record.euid,
                                 .origin = model::ProcessOrigin::kService,
                                 .forked = true,
                                 .start_ms = TimeOf(record)});
    }
    return &task;
  }
  return task.role == Task::Role::kShown ? &task : nullptr;
}

void Recorder::Handle(const Record& record) {
  if (record.kind == BC_STOP) return OnStop(record);
  if (record.kind == BC_IDLE) {
    idle_ = true;
    return;
  }
  if (start_ns_ == 0) start_ns_ = record.time_ns;
  if (record.kind == BC_TALLY) return OnTally(record);
  if (record.kind == BC_CONTENT) return OnContent(record);
  idle_ = false;
  ++activity_->events;
  if (alive_ > 0) activity_->skipped_ms += std::exchange(uncounted_skip_ms_, 0);
  if (record.kind == BC_FORK) return OnFork(record);
  if (record.kind == BC_EXEC) return OnExec(record);
  if (record.kind == BC_EXIT) return OnExit(record);
  Task* task = Shown(record);
  if (task == nullptr) return OnService(record);
  switch (record.kind) {
    case BC_CONNECT:
    case BC_SEND:
    case BC_LISTEN:
    case BC_BIND:
      return OnSocket(record, *task);
    case BC_CALL:
      return OnCall(record, *task);
    case BC_SOCKET:
    case BC_NAME:
    case BC_TITLE:
    case BC_SIGNAL:
      return OnAct(record, *task);
    case BC_PIPES:
      return OnPipes(record, *task);
    case BC_TAMPER:
    case BC_CGROUP:
      return OnTampering(record, *task);
    case BC_DYING:
      holding_ = true;
      missed_hold_ = record.b != 0;
      return;
    default:
      return OnFile(record, *task);
  }
}

void Recorder::OnFork(const Record& record) {
  const auto pid = static_cast<uint32_t>(record.a);
  if (tasks_.size() >= kMaxTasks) {
    ++activity_->dropped_events;
    return;
  }
  Task child;
  if (record.pid == BC_AGENT) {
    child.role = sample_pid_ == 0 ? Task::Role::kNotYet : Task::Role::kLab;
    if (sample_pid_ == 0) sample_pid_ = pid;
  } else if (const Task* parent = Shown(record)) {
    if (const Process* original = activity_->Find(parent->process)) {
      Process copy = *original;
      copy.parent = original->id;
      copy.pid = pid;
      copy.uid = record.uid;
      copy.euid = record.euid;
      copy.forked = true;
      copy.has_children = false;
      copy.start_ms = TimeOf(record);
      copy.skipped_before_ms = skipped_ms();
      child.process = AddProcess(std::move(copy));
    }
    Show(child);
  } else {
    child.role = tasks_[record.pid].role;
    child.starting = child.role == Task::Role::kService && record.b != 0;
    if (child.starting) ++starting_;
  }
  tasks_[pid] = child;
}

void Recorder::OnExec(const Record& record) {
  if (tasks_.size() >= kMaxTasks) return;
  // Only the kernel starts a process without a fork that we see.
  const bool from_kernel = !tasks_.contains(record.pid) && activity_->lost_events == 0;
  Task& task = tasks_[record.pid];
  Process program = ProgramOf(record);
  if (from_kernel && program.exe == "/usr/bin/kmod") task.role = Task::Role::kLab;
  const bool is_unit = std::exchange(task.starting, false);
  if (is_unit) --starting_;
  if (task.role == Task::Role::kLab) return;
  if (task.role == Task::Role::kService && IsSystemsOwn(program, *activity_)) return;
  const bool is_sample = task.role == Task::Role::kNotYet;
  program.start_ms = TimeOf(record);
  program.skipped_before_ms = skipped_ms();
  const bool as_watched = task.role != Task::Role::kService ||
                          origin_ == model::ProcessOrigin::kBoot ||
                          (is_unit && origin_ == model::ProcessOrigin::kTrigger);
  program.origin = as_watched    ? origin_
                   : from_kernel ? model::ProcessOrigin::kKernel
                                 : model::ProcessOrigin::kService;
  if (task.role == Task::Role::kService && !is_unit) service_ran_ = true;
  const bool is_client = IsSystemdClient(program);
  Show(task);
  if (task.process != 0) {
    Process& old = activity_->processes[task.process - 1];
    program.origin = old.origin;
    if (old.forked && !old.has_children && HasRoom(TextBytes(program))) {
      program.id = old.id;
      program.parent = old.parent;
      old = std::move(program);
      if (is_client) systemd_client_ = task.process;
      return;
    }
    old.end_ms = program.start_ms;
    program.parent = old.id;
  }
  task.process = AddProcess(std::move(program));
  if (is_sample) sample_ = task.process;
  if (is_client) systemd_client_ = task.process;
}

void Recorder::OnExit(const Record& record) {
  if (record.pid == sample_pid_) sample_ended_ = true;
  const auto task = tasks_.extract(record.pid);
  if (task && task.mapped().starting) {
    --starting_;
    if (record.a != 0) ++activity_->failed_starts;
  }
  if (!task || task.mapped().role != Task::Role::kShown) return;
  if (!task.mapped().adopted) --alive_;
  if (task.mapped().process == 0) return;
  Process& process = activity_->processes[task.mapped().process - 1];
  process.end_ms = TimeOf(record);
  process.wait_status = static_cast<uint16_t>(record.a);
  process.skipped_ms = skipped_ms() - process.skipped_before_ms;
  process.exit_heard_ms = std::chrono::floor<Millis>(Now().time_since_epoch()).count();
}

// What systemd does on request is put down to the program that last asked it for something.
void Recorder::OnService(const Record& record) {
  const auto known = tasks_.find(record.pid);
  if (known == tasks_.end() || known->second.role != Task::Role::kService) return;
  Task client{.process = systemd_client_};
  if (record.kind == BC_CONNECT || record.kind == BC_LISTEN) {
    const std::optional<SocketEvent> socket = record.Socket();
    if (!socket || socket->protocol == model::SocketProtocol::kUnix) return;
    const bool is_systemd = record.pid == BC_INIT || known->second.starting;
    if (record.kind == BC_LISTEN ? is_systemd : socket->LeavesGuest()) OnSocket(record, client);
  } else if (systemd_client_ != 0 &&
             (record.kind == BC_SYMLINK || record.kind == BC_MKDIR || record.kind == BC_UNLINK ||
              record.kind == BC_RENAME || (record.kind == BC_OPEN && record.b != 0)) &&
             IsUnitPath(record.Walk(0))) {
    OnFile(record, client);
  }
}

void Recorder::OnFile(const Record& record, Task& task) {
  constexpr std::array kOps = {Op::kDelete, Op::kRename, Op::kLink,    Op::kSymlink,
                               Op::kMkdir,  Op::kChmod,  Op::kTruncate};
  FileEvent event{.process = task.process, .time_ms = TimeOf(record), .path = record.Walk(0)};
  event.op = record.kind == BC_OPEN    ? OpOfOpen(record.a, record.b != 0)
             : record.kind == BC_MKNOD ? Op::kMknod
                                       : kOps.at(record.kind - BC_UNLINK);
  event.mode = event.op == Op::kChmod ? (record.d & S_IFMT) | (record.a & 07777) : record.d;
  if (event.op == Op::kRename || event.op == Op::kLink) event.other = record.Walk(1);
  if (event.op == Op::kSymlink) event.other = record.String(1);
  event.stored = (record.c == EXT4_SUPER_MAGIC || record.c == TMPFS_MAGIC) &&
                 (record.kind != BC_OPEN || S_ISREG(event.mode));
  if (!HasRoom(event.path.size() + event.other.size())) return;
  task.last_file = record.kind == BC_OPEN ? SIZE_MAX : activity_->files.size();
  activity_->files.push_back(std::move(event));
}

void Recorder::OnCall(const Record& record, Task& task) {
  const int error = record.b < 0 && record.b > -4096 ? static_cast<int>(-record.b) : 0;
  const std::string name(record.CallName());
  std::string path = record.String(0);
  if (!record.texts[1].empty() && !name.starts_with("memfd") && name != "delete_module") {
    path = AbsolutePath(record.Walk(1), path);
  }
  if (!HasRoom(path.size() + record.texts[2].size())) return;
  const std::optional<Op> op = OpOfCall(name, record.c);
  if (!op) {
    CallEvent event{task.process, TimeOf(record), name, std::move(path), record.c, error};
    if (name.ends_with("setxattr")) {
      event.attribute = record.String(2).substr(0, XATTR_NAME_MAX);
      // The permitted capabilities follow a word of flags.
      event.argument =
          event.attribute == "security.capability" ? static_cast<uint64_t>(record.c) >> 32 : 0;
    }
    activity_->calls.push_back(std::move(event));
    return;
  }
  // The kernel asks its security hooks before it checks permissions.
  if (const size_t last = std::exchange(task.last_file, SIZE_MAX);
      last != SIZE_MAX && error != ENOENT) {
    FileEvent& announced = activity_->files[last];
    if (announced.op == *op && BaseName(announced.path) == BaseName(path)) {
      announced.error = error;
      return;
    }
  }
  activity_->files.push_back({.op = *op,
                              .process = task.process,
                              .time_ms = TimeOf(record),
                              .path = path,
                              .error = error});
}

void Recorder::OnSocket(const Record& record, const Task& task) {
  std::optional<SocketEvent> event = record.Socket();
  if (!event) return;
  const auto key =
      std::tuple(task.process, event->action, event->protocol, event->address, event->port);
  if (const auto known = sockets_.find(key); known != sockets_.end()) {
    SocketEvent& first = activity_->sockets[known->second];
    if (++first.count <= kMaxRepeats) first.repeated_ms.push_back(TimeOf(record));
  } else if (HasRoom(event->address.size())) {
    event->process = task.process;
    event->time_ms = TimeOf(record);
    sockets_[key] = activity_->sockets.size();
    activity_->sockets.push_back(std::move(*event));
  }
}

void Recorder::OnAct(const Record& record, const Task& task) {
  CallEvent event{task.process, TimeOf(record)};
  if (record.kind == BC_SOCKET) {
    event.name = record.a == AF_PACKET ? "packet_socket" : "raw_socket";
    event.argument = record.c;
  } else if (record.kind == BC_SIGNAL) {
    const auto target = tasks_.find(static_cast<uint32_t>(record.a));
    if (target != tasks_.end() && target->second.role == Task::Role::kShown) return;  // Its own.
    event.name = "signal";
    event.text = record.Walk(0);
    event.argument = record.b;
  } else {
    if (task.process == 0) return;
    Process& process = activity_->processes[task.process - 1];
    event.name = "set_name";
    event.text = record.String(0).substr(0, NAME_MAX);
    const bool as_started = process.argv.empty() || !process.emulator.empty() ||
                            process.argv[0].starts_with(event.text) || event.text == process.alias;
    if (IsTrueName(process, event.text) || (record.kind == BC_TITLE && as_started)) return;
    process.alias = event.text;
  }
  if (HasRoom(event.text.size())) activity_->calls.push_back(std::move(event));
}

void Recorder::OnPipes(const Record& record, const Task& task) {
  if (task.process == 0) return;
  Process& process = activity_->processes[task.process - 1];
  process.input_pipe = record.a;
  process.output_pipe = record.b;
}

void Recorder::OnTampering(const Record& record, const Task& task) {
  CallEvent event{task.process, TimeOf(record), "tamper"};
  if (record.kind == BC_CGROUP && record.a != BC_AGENT) {
    event.name = "change_cgroup";
    event.text = record.String(0);
  } else if (record.kind == BC_CGROUP) {
    event.text = "moved the lab's agent to the cgroup " + record.String(0);
  } else {
    event.text = record.a == BC_TAMPER_SIGNAL
                     ? Cat("tried to send signal ", record.b, " to the lab's agent")
                 : record.a == BC_TAMPER_ATTACH ? "tried to take control of the lab's agent"
                                                : "tried to get hold of the tracer's eBPF objects";
  }
  if (HasRoom(event.text.size())) activity_->calls.push_back(std::move(event));
}

void Recorder::OnContent(const Record& record) {
  if (record.a == 0) {
    const auto owner = last_process_.find(record.pid);
    const bool known =
        owner != last_process_.end() && record.c >= BC_FROM_DELETED && record.c <= BC_FROM_MEMORY;
    content_open_ = known && activity_->contents.size() < kMaxContents;
    if (known && !content_open_) ++activity_->missed_contents;
    if (!content_open_) return;
    activity_->contents.push_back({static_cast<Content::Origin>(record.c), owner->second,
                                   record.String(0).substr(0, 4096), "",
                                   static_cast<uint64_t>(record.d)});
    if (record.c == BC_FROM_MEMORY)
      activity_->contents.back().path = memory_folder_ / NewId("memory");
  }
  if (content_open_ && activity_->contents.back().origin == Content::Origin::kMemory) {
    return AppendMemory(record.texts[1]);
  }
  content_bytes_ += record.texts[1].size();
  if (content_open_ && content_bytes_ <= kMaxContentBytes) {
    activity_->contents.back().bytes += record.texts[1];
  }
}

void Recorder::AppendMemory(std::string_view bytes) {
  memory_bytes_ += bytes.size();
  const auto append = [&](const Fd& file) { return WriteAll(file.get(), bytes); };
  if (!memory_folder_.empty() && memory_bytes_ <= kMaxMemoryBytes &&
      OpenFile(activity_->contents.back().path, O_WRONLY | O_CREAT | O_APPEND).and_then(append)) {
    return;
  }
  activity_->contents.pop_back();
  ++activity_->missed_contents;
  content_open_ = false;
}

void Recorder::OnStop(const Record& record) {
  if (record.a == 0 && !stopped_at_ms_) stopped_at_ms_ = start_ns_ == 0 ? 0 : TimeOf(record);
}

// The counts are totals, and only ever grow.
void Recorder::OnTally(const Record& record) {
  const auto growth = [this](size_t index, uint64_t total) {
    total = std::clamp<uint64_t>(total, tally_.at(index), kMaxSkippedMs);
    return total - std::exchange(tally_.at(index), total);
  };
  activity_->lost_events += growth(0, record.a);
  activity_->missed_contents += growth(1, record.b);
  uncounted_skip_ms_ += growth(2, record.d);
  health_ = record.c;
}

}  // namespace blastcell::behaviour
