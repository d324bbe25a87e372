#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace blastcell::jail {

struct Limits {
  uint64_t memory_bytes = 256 << 20;
  uint64_t file_bytes = 0;  // The largest offset that it may write to, in any file.
  uint64_t tmp_bytes = 1 << 20;
  uint32_t cpus = 1;
  uint32_t cpu_seconds = 0;  // 0: as long as it lives.
  uint32_t tasks = 16;       // Threads. A jailed program cannot start processes.
  uint32_t open_files = 256;
  void Fields(auto& field) {
    field(memory_bytes, file_bytes, tmp_bytes, cpus, cpu_seconds, tasks, open_files);
  }
};

// A host file, folder or device that the program may read. Only a device can be written.
struct Visible {
  std::string host;
  std::string inside;
  void Fields(auto& field) { field(host, inside); }
};

// A detached mount, as an index into the jail's descriptors. It is attached as it is.
struct Mount {
  int descriptor = -1;
  std::string inside;
  void Fields(auto& field) { field(descriptor, inside); }
};

struct Spec {
  std::string program;  // A host path.
  std::vector<std::string> args;
  std::vector<std::string> env;  // NAME=VALUE. Nothing is inherited.
  std::vector<Visible> files;
  Limits limits;
  // Names of system calls to allow beyond the common set (engine/jail/seccomp.cc), which covers
  // memory, threads, time, signals, polling, and I/O on descriptors that are already open.
  // "socket" allows Unix sockets only, and "ioctl" only the requests of terminals, sockets, TAP
  // devices, KVM and userfaultfd.
  std::vector<std::string> system_calls;
  // A network namespace to enter in place of an empty one, as an index into the jail's
  // descriptors. The program holds no capability in it.
  int network_namespace = -1;
  std::vector<Mount> mounts;
  // Run a copy, so that no page of its code is shared with another jail for a side channel to use.
  bool copy_program = false;
  void Fields(auto& field) {
    field(program, args, env, files, limits, system_calls, network_namespace, mounts, copy_program);
  }
};

}  // namespace blastcell::jail
