// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
// The hooks. Those on security checks and the scheduler see every ABI alike, io_uring included.
#include "guest/tracer/bpf/record.h"

#include <bpf/bpf_tracing.h>

char LICENSE[] SEC("license") = "GPL";  // The kernel lets only such programs read its memory.

// The point at which a run forks

// Stops the process. A hook that returns the result has the kernel repeat the system call once the
// process goes on, so each branch gives its own answer.
static __noinline int stop_process(void) {
  if (bpf_send_signal_thread(SIGSTOP)) return 0;
  struct draft* draft = begin(BC_STOP);
  if (draft) send(draft, 1);
  return 1;
}

static __always_inline int stop_and_repeat(void) { return stop_process() ? -ERESTARTSYS : 0; }

static __always_inline int is_first_lookup(const void* address) {
  if (state.stop_at != BC_STOP_AT_DNS) return 0;
  __u16 head[2] = {};  // The family and the port.
  bpf_probe_read_kernel(head, sizeof head, address);
  return (head[0] == AF_INET || head[0] == AF_INET6) && head[1] == __builtin_bswap16(DNS_PORT);
}

static __always_inline int starts_with(const char* text, const char* prefix, int size) {
  char difference = 0;
  for (int i = 0; i < size; ++i) difference |= text[i] ^ prefix[i];
  return difference == 0;
}

static __noinline int shows_hypervisor(unsigned long address) {
  char path[32] = {};
  bpf_probe_read_user_str(path, sizeof path, (void*)address);
#define IS(prefix) starts_with(path, prefix, sizeof(prefix) - 1)
  return IS("/proc/cpuinfo") || IS("/proc/scsi") || IS("/sys/class/dmi") || IS("/sys/hypervisor") ||
         IS("/sys/devices/virtual/dmi") || IS("/sys/firmware/dmi") ||
         IS("/usr/bin/systemd-detect-virt") || IS("/usr/sbin/virt-what");
}

// A path that does not exist reaches no other hook, but its walk begins with this one. The path is
// the first or second argument of the system call.
SEC("lsm/inode_permission")
int BPF_PROG(on_walk) {
  if (state.stop_at != BC_STOP_AT_VM_CHECK || !watched()) return 0;
  struct task_struct* task = current();
  struct pt_regs* regs = (struct pt_regs*)bpf_task_pt_regs(task);
  const int i386 = (task->thread_info.status & TS_COMPAT) != 0;
  const unsigned long bx = regs->bx, cx = regs->cx, si = regs->si, di = regs->di;
  const int checks =
      shows_hypervisor(i386 ? (__u32)bx : di) || shows_hypervisor(i386 ? (__u32)cx : si);
  return checks ? stop_and_repeat() : 0;
}

// Processes

SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct* parent, struct task_struct* child) {
  if (!state.recording || child->pid != child->tgid || (parent->flags & PF_KTHREAD)) return 0;
  struct draft* draft = begin(BC_FORK);
  if (!draft) return 0;
  draft->event.a = child->tgid;
  draft->event.b = starts_with(parent->comm, "systemd", sizeof "systemd");
  send(draft, 0);
  return 0;
}

static __always_inline struct file* file_of(struct task_struct* task, __u32 descriptor) {
  struct file* file = 0;
  bpf_probe_read_kernel(&file, sizeof file, BPF_CORE_READ(task, files, fdt, fd) + descriptor);
  return file;
}

static __always_inline int reads_from_network(struct task_struct* task) {
  struct file* input = file_of(task, 0);
  if ((BPF_CORE_READ(input, f_inode, i_mode) & S_IFMT) != S_IFSOCK) return 0;
  struct socket* socket = BPF_CORE_READ(input, private_data);
  const int family = BPF_CORE_READ(socket, sk, __sk_common.skc_family);
  return family == AF_INET || family == AF_INET6;
}

static __noinline __u64 pipe_of(__u32 descriptor) {
  struct file* file = file_of(current(), descriptor);
  struct inode* inode = BPF_CORE_READ(file, f_inode);
  return (BPF_CORE_READ(inode, i_mode) & S_IFMT) == S_IFIFO ? BPF_CORE_READ(inode, i_ino) : 0;
}

static __noinline void send_pipes(void) {
  struct draft* draft = begin(BC_PIPES);
  if (!draft) return;
  draft->event.a = pipe_of(0);
  draft->event.b = pipe_of(1);
  if (draft->event.a || draft->event.b) send(draft, 0);
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct* task, int old_pid, struct linux_binprm* program) {
  if (task->tgid == 1) state.init_program = number(task->mm->exe_file->f_inode);
  if (!state.recording) return 0;
  struct draft* draft = begin(BC_EXEC);
  if (!draft) return 0;
  struct mm_struct* mm = task->mm;
  add_walk(draft, mm->exe_file->f_path.mnt, mm->exe_file->f_path.dentry);
  add_walk(draft, task->fs->pwd.mnt, task->fs->pwd.dentry);
  add_text(draft, bpf_probe_read_kernel_str(tail(draft), TEXT_BYTES - 1, program->filename));
  __u64 size = mm->arg_end - mm->arg_start;
  draft->event.a = task->real_parent->tgid;
  draft->event.b = size;
  draft->event.c = reads_from_network(task);
  draft->event.d = BPF_CORE_READ(program, interp) != BPF_CORE_READ(program, filename);
  if (size > TEXT_BYTES - 1) size = TEXT_BYTES - 1;
  barrier_var(size);
  size &= TEXT_BYTES - 1;
  add_text(draft, bpf_probe_read_user(tail(draft), size, (void*)mm->arg_start) ?: size);
  send(draft, 0);
  send_pipes();
  if (state.stop_at == BC_STOP_AT_START && is_agent(task->real_parent)) stop_process();
  return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct* task) {
  if (!state.recording || task->signal->live.counter || (task->flags & PF_KTHREAD)) return 0;
  struct draft* draft = begin(BC_EXIT);
  if (!draft) return 0;
  draft->event.a = task->exit_code;
  // It may be the last one.
  send(draft, task->real_parent->tgid == 1 || is_agent(task->real_parent));
  return 0;
}

SEC("fentry/do_exit")
int BPF_PROG(on_dying) {
  if (!watched() || current()->signal->live.counter != 1 || runs_init()) return 0;
  struct draft* draft = begin(BC_DYING);
  if (!draft) return 0;
  draft->event.a = current()->pid;
  send(draft, 1);
  return 0;
}

// This serves prctl and /proc/self/comm alike. The names of further threads are of no interest.
SEC("fentry/__set_task_comm")
int BPF_PROG(on_name, struct task_struct* task, const char* name, _Bool by_exec) {
  if (by_exec || !watched() || task->pid != current()->tgid) return 0;
  struct draft* draft = begin(BC_NAME);
  if (!draft) return 0;
  add_text(draft, bpf_probe_read_kernel_str(tail(draft), TASK_COMM_LEN, name));
  send(draft, 0);
  return 0;
}

// Overwriting its arguments takes no system call, so they are read again before a process waits.
static __noinline void send_title(void) {
  struct draft* draft = begin(BC_TITLE);
  if (!draft) return;
  add_text(draft,
           bpf_probe_read_user_str(draft->texts, NAME_BYTES, (void*)current()->mm->arg_start));
  if (is_news(*(__u64*)draft->texts + draft->event.pid)) send(draft, 0);
}

SEC("fentry/hrtimer_nanosleep")
int BPF_PROG(on_sleep) {
  if (watched()) send_title();
  return 0;
}

// A reboot that succeeds never returns to on_call.
SEC("fentry/device_shutdown")
int BPF_PROG(on_shutdown) {
  struct draft* draft = watched() ? begin(BC_CALL) : 0;
  if (!draft) return 0;
  draft->event.a = BC_CALL_reboot;
  send(draft, 1);
  return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(on_cgroup, void* cgroup, const char* path, struct task_struct* task) {
  if (!watched()) return 0;
  struct draft* draft = begin(BC_CGROUP);
  if (!draft) return 0;
  add_text(draft, bpf_probe_read_kernel_str(tail(draft), NAME_BYTES, path));
  draft->event.a = pid_of(task);
  send(draft, 1);
  return 0;
}

// Files

SEC("lsm/file_open")
int BPF_PROG(on_open, struct file* file) {
  if (state.probing && is_agent(current())) {
    state.agent_program = number(current()->mm->exe_file);
    state.skipped_ms_address = number(&state.skipped_ms);
    state.probing = 0;
  }
  if (!watched()) return 0;
  const __u32 flags = file->f_flags;
  const __u32 mode = file->f_inode->i_mode;
  const int created = (file->f_mode & FMODE_CREATED) != 0;
  if ((flags & OPEN_FOR_EXEC) || (mode & S_IFMT) == S_IFDIR) return 0;
  if (!(flags & O_ACCMODE) && runs_init()) return 0;  // It reads every unit at each reload.
  struct dentry* dentry = file->f_path.dentry;
  const __u64 key = number(dentry) ^ (file->f_inode->i_ino << 32) ^ (flags & (O_ACCMODE | O_TRUNC));
  if (!is_news(key) && !created) return 0;
  struct draft* draft = begin(BC_OPEN);
  if (!draft) return 0;
  add_walk(draft, file->f_path.mnt, dentry);
  draft->event.a = flags;
  draft->event.b = created;
  draft->event.c = dentry->d_sb->s_magic;
  draft->event.d = mode;
  send(draft,
       (flags & O_ACCMODE) && (draft->event.c == PROC_SUPER_MAGIC || (mode & S_IFMT) == S_IFBLK));
  return 0;
}

static __always_inline struct draft* begin_change(enum bc_kind kind, const struct path* within,
                                                  struct dentry* dentry) {
  if (!watched()) return 0;
  struct draft* draft = begin(kind);
  if (!draft) return 0;
  add_walk(draft, within->mnt, dentry);
  draft->event.c = dentry->d_sb->s_magic;
  return draft;
}

static __always_inline int change(enum bc_kind kind, const struct path* within,
                                  struct dentry* dentry) {
  struct draft* draft = begin_change(kind, within, dentry);
  if (draft) send(draft, 0);
  return 0;
}

static __always_inline int new_name(enum bc_kind kind, const struct path* within,
                                    struct dentry* dentry, struct dentry* old) {
  struct draft* draft = begin_change(kind, within, dentry);
  if (!draft) return 0;
  add_walk(draft, within->mnt, old);
  send(draft, 0);
  return 0;
}

SEC("lsm/path_unlink")
int BPF_PROG(on_unlink, const struct path* folder, struct dentry* dentry) {
  return change(BC_UNLINK, folder, dentry);
}

SEC("lsm/path_rmdir")
int BPF_PROG(on_rmdir, const struct path* folder, struct dentry* dentry) {
  return change(BC_UNLINK, folder, dentry);
}

SEC("lsm/path_mkdir")
int BPF_PROG(on_mkdir, const struct path* folder, struct dentry* dentry) {
  return change(BC_MKDIR, folder, dentry);
}

SEC("lsm/path_truncate")
int BPF_PROG(on_truncate, const struct path* path) {
  return change(BC_TRUNCATE, path, path->dentry);
}

// From Linux 6.2 on, ftruncate has this hook of its own.
SEC("?lsm/file_truncate")
int BPF_PROG(on_ftruncate, struct file* file) {
  return change(BC_TRUNCATE, &file->f_path, file->f_path.dentry);
}

// Opening a new file and binding a socket come here too, and have records of their own.
SEC("lsm/path_mknod")
int BPF_PROG(on_mknod, const struct path* folder, struct dentry* dentry, unsigned short mode) {
  const int type = mode & S_IFMT;
  if (!type || type == S_IFREG || type == S_IFSOCK) return 0;
  struct draft* draft = begin_change(BC_MKNOD, folder, dentry);
  if (!draft) return 0;
  draft->event.d = mode;
  send(draft, 0);
  return 0;
}

SEC("lsm/path_rename")
int BPF_PROG(on_rename, const struct path* old_folder, struct dentry* old,
             const struct path* folder, struct dentry* dentry) {
  return new_name(BC_RENAME, folder, dentry, old);
}

SEC("lsm/path_link")
int BPF_PROG(on_link, struct dentry* old, const struct path* folder, struct dentry* dentry) {
  return new_name(BC_LINK, folder, dentry, old);
}

SEC("lsm/path_symlink")
int BPF_PROG(on_symlink, const struct path* folder, struct dentry* dentry, const char* target) {
  struct draft* draft = begin_change(BC_SYMLINK, folder, dentry);
  if (!draft) return 0;
  add_text(draft, bpf_probe_read_kernel_str(tail(draft), TEXT_BYTES, target));
  send(draft, 0);
  return 0;
}

SEC("lsm/path_chmod")
int BPF_PROG(on_chmod, const struct path* path, unsigned short mode) {
  struct draft* draft = begin_change(BC_CHMOD, path, path->dentry);
  if (!draft) return 0;
  draft->event.a = mode;
  draft->event.d = path->dentry->d_inode->i_mode;
  send(draft, 0);
  return 0;
}

// Sockets

static __always_inline int socket_event(enum bc_kind kind, struct socket* socket, void* address,
                                        __u64 size) {
  struct sock* sk = socket->sk;
  struct draft* draft = begin(kind);
  if (!draft || !sk) return 0;
  barrier_var(size);
  size &= 127;
  add_text(draft, bpf_probe_read_kernel(tail(draft), size, address) ?: size);
  draft->event.a = sk->__sk_common.skc_family;
  draft->event.b = socket->type;
  draft->event.c = sk->sk_protocol;
  draft->event.d = sk->__sk_common.skc_num;
  send(draft, 0);
  return 0;
}

// A caller may pad an address to 128 bytes.
static __always_inline __u64 address_size(int size) { return size > 127 ? 127 : size; }

SEC("lsm/socket_create")
int BPF_PROG(on_socket, int family, int type, int protocol, int by_kernel) {
  const int is_ip = family == AF_INET || family == AF_INET6;
  const int is_packet = family == AF_PACKET || (family == AF_INET && type == SOCK_PACKET);
  if (by_kernel || !(is_packet || (is_ip && type == SOCK_RAW)) || !watched()) return 0;
  struct draft* draft = begin(BC_SOCKET);
  if (!draft) return 0;
  draft->event.a = is_packet ? AF_PACKET : family;
  draft->event.c = protocol;
  send(draft, 0);
  return 0;
}

SEC("lsm/socket_connect")
int BPF_PROG(on_connect, struct socket* socket, void* address, int size) {
  if (!watched()) return 0;
  if (is_first_lookup(address)) return stop_and_repeat();
  send_title();
  socket_event(BC_CONNECT, socket, address, address_size(size));
  return 0;
}

SEC("lsm/socket_bind")
int BPF_PROG(on_bind, struct socket* socket, void* address, int size) {
  return watched() ? socket_event(BC_BIND, socket, address, address_size(size)) : 0;
}

SEC("lsm/socket_listen")
int BPF_PROG(on_listen, struct socket* socket) {
  if (!watched()) return 0;
  send_title();
  return socket_event(BC_LISTEN, socket, 0, 0);
}

SEC("lsm/socket_sendmsg")
int BPF_PROG(on_send, struct socket* socket, struct msghdr* message) {
  if (!watched() || message->msg_namelen <= 0) return 0;
  if (is_first_lookup(message->msg_name)) return stop_and_repeat();
  __u64 words[3] = {};
  bpf_probe_read_kernel(words, sizeof words, message->msg_name);
  const __u64 key = (__u16)words[0] == AF_INET ? words[0] : words[0] + words[1] * 3 + words[2] * 5;
  if (!is_news(key)) return 0;
  return socket_event(BC_SEND, socket, message->msg_name, address_size(message->msg_namelen));
}

// Refusals, and the rare system calls that matter in themselves

static __always_inline int is_system_file(const char* path) {
  const __u32 start = *(const __u32*)path;
  return start == *(const __u32*)"/usr" || start == *(const __u32*)"/lib";
}

static __always_inline void add_attribute(struct draft* draft, __u64 name, __u64 value) {
  draft->count = 2;
  add_text(draft, bpf_probe_read_user_str(tail(draft), NAME_BYTES, (void*)name));
  bpf_probe_read_user(&draft->event.c, sizeof draft->event.c, (void*)value);
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_call, struct pt_regs* regs, long result) {
  struct task_struct* task = current();
  const int i386 = (task->thread_info.status & TS_COMPAT) != 0;
  __u64 call_number = (__u32)regs->orig_ax;
  barrier_var(call_number);
  if (call_number >= BC_CALL_NUMBERS) return 0;
  const struct bc_watch watch = i386 ? state.calls[1][call_number] : state.calls[0][call_number];
  if (!watch.when || result == -ERESTARTSYS) return 0;
  const int missed = watch.when == BC_MISSED && result == -ENOENT;
  const int refused = result == -EPERM || result == -EACCES || result == -ENOEXEC;
  const int wanted = watch.when == BC_ALWAYS || result == -ENOSPC || missed ||
                     (watch.when != BC_FULL && refused) || (watch.when == BC_FAILED && result < 0);
  if (!wanted || !watched() || (result == -ENOSPC && !is_news(ENOSPC))) return 0;
  if (watch.call == BC_CALL_memfd_create && runs_init()) return 0;
  struct draft* draft = begin(BC_CALL);
  if (!draft) return 0;

  // Index 0 stands for "no path". The texts' slack serves as an array that a variable may index.
  __u64* arguments = (__u64*)(draft->texts + TEXTS_MASK + 1);
  const unsigned long bx = regs->bx, cx = regs->cx, dx = regs->dx, si = regs->si, di = regs->di,
                      r10 = regs->r10;
  arguments[0] = 0;
  arguments[1] = i386 ? (__u32)bx : di;
  arguments[2] = i386 ? (__u32)cx : si;
  arguments[3] = i386 ? (__u32)dx : dx;
  arguments[4] = i386 ? (__u32)si : r10;
  const __u32 at = watch.path & 7;
  draft->event.a = watch.call;
  draft->event.b = result;
  draft->event.c = arguments[at + 1];
  draft->event.d = arguments[at + 2];
  add_text(draft, bpf_probe_read_user_str(draft->texts, TEXT_BYTES, (void*)arguments[at]));
  if (missed && is_system_file(draft->texts)) return 0;
  const __u64 before = arguments[(at - 1) & 7];  // A small number is a folder's descriptor.
  const int from_cwd = at == 1 || (at && before > 0xffff);
  if (from_cwd && draft->texts[0] != '/') add_walk(draft, task->fs->pwd.mnt, task->fs->pwd.dentry);
  if (watch.call == BC_CALL_fsetxattr && result != -EBADF) {
    struct file* file = file_of(task, arguments[1]);
    add_walk(draft, BPF_CORE_READ(file, f_path.mnt), BPF_CORE_READ(file, f_path.dentry));
  }
  if (watch.call >= BC_CALL_setxattr && watch.call <= BC_CALL_fsetxattr) {
    add_attribute(draft, arguments[2], arguments[3]);
  }
  send(draft, watch.call == BC_CALL_memfd_create);
  return 0;
}

// Guards for the agent and for these programs

static __always_inline int refuse(enum bc_tamper how, long detail) {
  struct draft* draft = begin(BC_TAMPER);
  if (draft) {
    draft->event.a = how;
    draft->event.b = detail;
    send(draft, 1);
  }
  return -EPERM;
}

// As with kill -1, which is not aimed at the agent.
static __always_inline int signals_everyone(void) {
  struct pt_regs* regs = (struct pt_regs*)bpf_task_pt_regs(current());
  const unsigned long bx = regs->bx, di = regs->di;
  return (int)((current()->thread_info.status & TS_COMPAT) ? bx : di) == -1;
}

// The kernel has already checked the permission. A signal to any other process is only recorded.
SEC("lsm/task_kill")
int BPF_PROG(on_kill, struct task_struct* target, void* info, int signal) {
  if (!signal || !watched()) return 0;
  if (is_agent(target)) return signals_everyone() ? -EPERM : refuse(BC_TAMPER_SIGNAL, signal);
  struct file* program = BPF_CORE_READ(target, mm, exe_file);  // A zombie has none.
  if (!program || target->tgid == current()->tgid) return 0;
  if (!is_news((__u64)target->tgid << 8 | signal)) return 0;
  struct draft* draft = begin(BC_SIGNAL);
  if (!draft) return 0;
  add_walk(draft, BPF_CORE_READ(program, f_path.mnt), BPF_CORE_READ(program, f_path.dentry));
  draft->event.a = target->tgid;
  draft->event.b = signal;
  send(draft, 0);
  return 0;
}

// This check also stands before /proc/PID/mem, /proc/PID/fd and pidfd_getfd. Merely looking is what
// `ps` does, so that is refused without a record.
SEC("lsm/ptrace_access_check")
int BPF_PROG(on_ptrace, struct task_struct* target, unsigned int mode) {
  if (!is_agent(target) || !watched()) return 0;
  return (mode & PTRACE_MODE_ATTACH) ? refuse(BC_TAMPER_ATTACH, 0) : -EPERM;
}

// A sample may load programs of its own, but gets no handle on ours.
SEC("lsm/bpf")
int BPF_PROG(on_bpf, int command) {
  const int takes_handle = command == BPF_PROG_GET_FD_BY_ID || command == BPF_MAP_GET_FD_BY_ID ||
                           command == BPF_LINK_GET_FD_BY_ID;
  return takes_handle && watched() ? refuse(BC_TAMPER_BPF, command) : 0;
}
