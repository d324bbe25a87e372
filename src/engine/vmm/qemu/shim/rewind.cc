// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
//
// Takes a running QEMU back to its snapshot, as `loadvm` would, but keeps the code that it has
// translated. QEMU has no command for that, so this calls the functions that it exports for its own
// modules. Their types and the layouts below are those of QEMU 7.2 and 10.0.
#include "engine/vmm/qemu/shim/rewind.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace blastcell::vmm::shim {
namespace {

constexpr size_t kCodeGrowthBytes = 64 << 20;

const char* missing = nullptr;  // A name that QEMU does not export.

template <typename T>
T* Find(const char* name) {
  void* const found = dlsym(RTLD_DEFAULT, name);
  if (found == nullptr) missing = name;
  return reinterpret_cast<T*>(found);
}

// The beginnings of QEMU's VMStateDescription and TimersState, and a YankInstance.
struct StateDescription {
  const char* name;
  int32_t numbers[4];
  int (*pre_load)(void*);
  int (*post_load)(void*, int);
};
struct Timers {
  int64_t latest_ticks;
};
struct YankInstance {
  int32_t type = 2;  // Migration.
  void* name = nullptr;
};

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations.
#define QEMU(name, ...) auto* const name = Find<__VA_ARGS__>(#name)
// NOLINTEND(bugprone-macro-parentheses)
QEMU(qemu_get_aio_context, void*());
QEMU(aio_bh_schedule_oneshot_full, void(void*, void (*)(void*), void*, const char*));
QEMU(qmp_stop, void(void*));
QEMU(qemu_system_reset, void(int));
QEMU(qemu_ram_addr_from_host, uint64_t(void*));
QEMU(tb_invalidate_phys_range, void(uint64_t, uint64_t));
QEMU(tlb_flush, void(void*));
QEMU(tcg_code_size, size_t());
QEMU(qio_channel_file_new_fd, void*(int));
QEMU(qemu_file_new_input, void*(void*));
QEMU(qemu_fclose, int(void*));
QEMU(object_unref, void(void*));
QEMU(qemu_loadvm_state, int(void*));
QEMU(yank_register_instance, bool(const YankInstance*, void*));
QEMU(migration_incoming_state_destroy, void());
QEMU(vmstate_cpu_common, StateDescription);
QEMU(timers_state, Timers);

// As the last of this file's variables, it sees the outcome of all those above.
[[maybe_unused]] const bool kProbed = [] {
  if (getenv(kProbeVariable) == nullptr) return false;
  dprintf(STDOUT_FILENO, "%s", missing == nullptr ? "" : missing);
  _exit(0);
}();

// Only QEMU's main loop may touch its devices.
template <typename Work>
int InMainLoop(const Work& work) {
  struct Call {
    const Work& work;
    sem_t done;
    int result;
  } call{work};
  sem_init(&call.done, 0, 0);
  const auto run = [](void* pointer) {
    Call& its = *static_cast<Call*>(pointer);
    its.result = its.work();
    sem_post(&its.done);
  };
  aio_bh_schedule_oneshot_full(qemu_get_aio_context(), run, &call, "rewind");
  while (sem_wait(&call.done) != 0) {
  }
  return call.result;
}

// QEMU does not reuse the room of the code that a rewind drops, until its whole cache is full.
bool CodeHasGrown() {
  static const size_t first = tcg_code_size();
  return tcg_code_size() > first + std::max(first, kCodeGrowthBytes);
}

// QEMU's own handler for a loaded processor also drops all translated code.
bool KeepCodeOnLoad(bool keep) {
  using Handler = int (*)(void*, int);
  static const Handler dropping = vmstate_cpu_common->post_load;
  const Handler keeping = [](void* cpu, int) {
    tlb_flush(cpu);
    return 0;
  };
  const Handler wanted = keep ? keeping : dropping;
  if (vmstate_cpu_common->post_load == wanted) return true;
  const auto address = reinterpret_cast<uintptr_t>(&vmstate_cpu_common->post_load);
  void* const page = reinterpret_cast<void*>(address & ~uintptr_t{4095});
  if (mprotect(page, 4096, PROT_READ | PROT_WRITE) != 0) return false;
  vmstate_cpu_common->post_load = wanted;
  return mprotect(page, 4096, PROT_READ) == 0;
}

// QEMU polls by number, so it goes on with the new socket or TAP device without noticing.
bool Replace(int old, int fresh) {
  if (int size = 0; ioctl(old, TUNGETVNETHDRSZ, &size) == 0) {
    if (ioctl(fresh, TUNSETVNETHDRSZ, &size) != 0) return false;
  }
  return fcntl(fresh, F_SETFL, O_NONBLOCK) == 0 && dup2(fresh, old) == old;
}

// A private page that is dropped shows the mapped layer again, or zeroes where there is none.
bool UndoWrites(char* ram, int table, uint64_t count) {
  const uint64_t base = qemu_ram_addr_from_host(ram);
  return ForEachMapping(table, count, [&](const Mapping& run) {
    // In 10.0 the range includes its end, which drops a little more code than it must.
    tb_invalidate_phys_range(base + run.offset, base + run.offset + run.length);
    return madvise(ram + run.offset, run.length, MADV_DONTNEED) == 0;
  });
}

bool LoadDevices(int state) {
  const YankInstance migration;  // The clean-up unregisters it.
  if (!yank_register_instance(&migration, nullptr)) return false;
  void* const channel = qio_channel_file_new_fd(dup(state));
  void* const file = qemu_file_new_input(channel);
  object_unref(channel);
  const int result = qemu_loadvm_state(file);
  qemu_fclose(file);
  migration_incoming_state_destroy();
  // QEMU would keep the time-stamp counter from going back, and so age the guest with each rewind.
  timers_state->latest_ticks = 0;
  return result == 0;
}

}  // namespace

int Reset() {
  if (missing != nullptr) return ENOSYS;
  return InMainLoop([] {
    qmp_stop(nullptr);
    qemu_system_reset(0);  // A saved state leaves out what has its initial value.
    return 0;
  });
}

int Rewind(char* ram, const Request& request, const int* fds) {
  return InMainLoop([&] {
    for (int n = 0; request.replaced[n] != 0; ++n) {
      if (!Replace(request.replaced[n], fds[2 + n])) return errno;
    }
    if (!UndoWrites(ram, fds[0], request.count) || !KeepCodeOnLoad(!CodeHasGrown())) return errno;
    return LoadDevices(fds[1]) ? 0 : EINVAL;
  });
}

}  // namespace blastcell::vmm::shim
