#pragma once
#include <linux/types.h>

// The trace as it travels from the eBPF programs, through the agent, to the host: a stream of
// records, each a bc_event followed by its texts. This header is both C and C++.

// A "walk" is a path as the kernel finds it: its components from last to first, each ending in NUL.
enum bc_kind {
  BC_FORK = 1,  // a: the child. b: whether the parent calls itself systemd.
  BC_EXEC,      // Walk of the program, walk of the working folder, the name given, the arguments.
                // a: the parent. b: the arguments' full size. c: whether input is an IP socket.
                // d: whether the name given is not the program, as with a script.
  BC_EXIT,      // a: the wait status.
  BC_OPEN,      // Walk. a: open flags. b: whether this created it. c: filesystem magic. d: mode.
  // These are recorded before their outcome. One that fails is followed by a BC_CALL. c: filesystem
  // magic.
  BC_UNLINK,    // Walk.
  BC_RENAME,    // Walks of the new and the old name.
  BC_LINK,      // Walks of the new and the old name.
  BC_SYMLINK,   // Walk, then the target.
  BC_MKDIR,     // Walk.
  BC_CHMOD,     // Walk. a: the new mode. d: the old one.
  BC_TRUNCATE,  // Walk.
  // A socket address. a: family. b: type. c: protocol.
  BC_CONNECT,
  BC_SEND,
  BC_LISTEN,  // No address. d: the port.
  BC_BIND,
  BC_CALL,    // Its path argument, walk of the working folder. a: bc_call. b: result. c, d: the
              // two arguments that follow the path, or else the first two. A call that sets an
              // extended attribute adds its name as a text, and its first 8 bytes are c. With
              // fsetxattr, the walk is that of the file.
  BC_TAMPER,  // a: bc_tamper. b: a signal or a bpf command.
  BC_CGROUP,  // The new cgroup. a: the process that was moved, as in `pid`.
  BC_DYING,   // The process is about to lose its memory. Reaches the host only for "hold".
              // a: its last thread. b: whether the agent came too late to hold it.
  // From the agent.
  BC_CONTENT,  // Path, then a piece of the file. a: offset. b: size sent in all. c: bc_origin.
               // d: the true size.
  BC_TALLY,    // a: events lost so far. b: files or memory not kept. c: bc_health.
               // d: milliseconds skipped.
  BC_STOP,     // The point that the option "stop" names has come. With a = 1: the option is known.
  // From the eBPF programs again.
  BC_MKNOD,   // Walk of a new pipe or device, before the outcome. c: filesystem magic. d: mode.
  BC_SOCKET,  // A packet socket or a raw one, before the outcome. a: family. c: protocol.
  BC_NAME,    // The name that the process gives itself.
  BC_SIGNAL,  // Walk of the program that gets a signal. a: its process. b: the signal.
  BC_PIPES,   // Follows a BC_EXEC. a, b: the inodes of its input and output, where they are pipes.
  BC_TITLE,   // The start of its arguments as they now are, when it connects, listens or sleeps.
  // From the agent again.
  BC_IDLE,  // A socket is open, and the whole guest waits.
  BC_KIND_END,
};

// The agent is known by this number even after an init system has taken its place as process 1.
enum bc_pid { BC_AGENT = 1, BC_INIT = 0x7fffffff };
enum bc_tamper { BC_TAMPER_SIGNAL = 1, BC_TAMPER_ATTACH, BC_TAMPER_BPF };
enum bc_origin { BC_FROM_DELETED = 1, BC_FROM_TMPFS, BC_FROM_MEMFD, BC_FROM_MEMORY };
enum bc_health { BC_RUNNING, BC_STOPPED_INTACT, BC_STOPPED_DEAF };

struct bc_event {
  __u16 kind;
  __u16 reserved;
  __u32 pid;  // The thread group, as process 1 sees it, or a bc_pid.
  __u32 uid;
  __u32 euid;
  __u16 text_size[4];
  __u64 time_ns;  // CLOCK_MONOTONIC.
  __s64 a, b, c, d;
};

// When a system call is recorded.
enum bc_when {
  BC_FULL = 1,  // With ENOSPC.
  BC_REFUSED,   // Also with EPERM, EACCES or ENOEXEC.
  BC_MISSED,    // Also with ENOENT, outside /usr and /lib.
  BC_FAILED,    // With any error.
  BC_ALWAYS,
};

// CALL(name, x86-64 number, i386 number, which argument is a path (from 1; 0: none), when).
// A call that an architecture lacks has the number 511. Add new calls at the end, since the agents
// in stored snapshots go by the position.
#define BC_CALLS(CALL)                            \
  CALL(open, 2, 5, 1, BC_MISSED)                  \
  CALL(openat, 257, 295, 2, BC_MISSED)            \
  CALL(creat, 85, 8, 1, BC_REFUSED)               \
  CALL(execve, 59, 11, 1, BC_FAILED)              \
  CALL(unlink, 87, 10, 1, BC_FAILED)              \
  CALL(unlinkat, 263, 301, 2, BC_FAILED)          \
  CALL(rmdir, 84, 40, 1, BC_FAILED)               \
  CALL(rename, 82, 38, 2, BC_FAILED)              \
  CALL(renameat, 264, 302, 4, BC_FAILED)          \
  CALL(renameat2, 316, 353, 4, BC_FAILED)         \
  CALL(link, 86, 9, 2, BC_FAILED)                 \
  CALL(linkat, 265, 303, 4, BC_FAILED)            \
  CALL(symlink, 88, 83, 2, BC_FAILED)             \
  CALL(symlinkat, 266, 304, 3, BC_FAILED)         \
  CALL(mkdir, 83, 39, 1, BC_REFUSED)              \
  CALL(mkdirat, 258, 296, 2, BC_REFUSED)          \
  CALL(chmod, 90, 15, 1, BC_FAILED)               \
  CALL(fchmodat, 268, 306, 2, BC_FAILED)          \
  CALL(truncate, 76, 92, 1, BC_FAILED)            \
  CALL(chown, 92, 212, 1, BC_REFUSED)             \
  CALL(fchownat, 260, 298, 2, BC_REFUSED)         \
  CALL(mknodat, 259, 297, 2, BC_FAILED)           \
  CALL(write, 1, 4, 0, BC_FULL)                   \
  CALL(pwrite, 18, 181, 0, BC_FULL)               \
  CALL(writev, 20, 146, 0, BC_FULL)               \
  CALL(fallocate, 285, 324, 0, BC_FULL)           \
  CALL(socket, 41, 359, 0, BC_REFUSED)            \
  CALL(bind, 49, 361, 0, BC_REFUSED)              \
  CALL(socketcall, 511, 102, 0, BC_REFUSED)       \
  CALL(kill, 62, 37, 0, BC_REFUSED)               \
  CALL(setuid, 105, 213, 0, BC_REFUSED)           \
  CALL(setreuid, 113, 203, 0, BC_REFUSED)         \
  CALL(setresuid, 117, 208, 0, BC_REFUSED)        \
  CALL(sethostname, 170, 74, 0, BC_REFUSED)       \
  CALL(clock_settime, 227, 264, 0, BC_REFUSED)    \
  CALL(iopl, 172, 110, 0, BC_REFUSED)             \
  CALL(chroot, 161, 61, 1, BC_REFUSED)            \
  CALL(setns, 308, 346, 0, BC_REFUSED)            \
  CALL(unshare, 272, 310, 0, BC_REFUSED)          \
  CALL(mount, 165, 21, 2, BC_ALWAYS)              \
  CALL(ptrace, 101, 26, 0, BC_ALWAYS)             \
  CALL(process_vm_writev, 311, 348, 0, BC_ALWAYS) \
  CALL(memfd_create, 319, 356, 1, BC_ALWAYS)      \
  CALL(init_module, 175, 128, 0, BC_ALWAYS)       \
  CALL(finit_module, 313, 350, 0, BC_ALWAYS)      \
  CALL(delete_module, 176, 129, 1, BC_ALWAYS)     \
  CALL(kexec_load, 246, 283, 0, BC_ALWAYS)        \
  CALL(bpf, 321, 357, 0, BC_ALWAYS)               \
  CALL(reboot, 169, 88, 0, BC_ALWAYS)             \
  CALL(mknod, 133, 14, 1, BC_FAILED)              \
  CALL(setxattr, 188, 226, 1, BC_ALWAYS)          \
  CALL(lsetxattr, 189, 227, 1, BC_ALWAYS)         \
  CALL(fsetxattr, 190, 228, 0, BC_ALWAYS)         \
  CALL(move_mount, 429, 429, 4, BC_ALWAYS)

#define BC_CALL_ID(name, number64, number32, path, when) BC_CALL_##name,
enum bc_call { BC_CALLS(BC_CALL_ID) BC_CALL_COUNT };
