// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
//
// With `-plugin`, the shim is also a TCG plugin, which counts how often the guest's programs run
// each block of code. The functions that it uses are the same in versions 1 to 4 of that interface.
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "engine/vmm/qemu/shim/protocol.h"
#include "protocol/coverage.h"

extern "C" {
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, void*));
void qemu_plugin_register_vcpu_tb_exec_cb(void* block, void (*call)(unsigned, void*), int flags,
                                          void* data);
uint64_t qemu_plugin_tb_vaddr(const void* block);
size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, size_t index);
void* qemu_plugin_insn_haddr(const void* instruction);
size_t qemu_plugin_insn_size(const void* instruction);

// QEMU 7.2 accepts no version above 1, and 10.0 none below 2.
int qemu_plugin_version = dlsym(RTLD_DEFAULT, "qemu_plugin_num_vcpus") == nullptr ? 1 : 2;
}

// A QEMU without plugins must still be able to load the shim.
#pragma weak qemu_plugin_register_vcpu_tb_trans_cb
#pragma weak qemu_plugin_register_vcpu_tb_exec_cb
#pragma weak qemu_plugin_tb_vaddr
#pragma weak qemu_plugin_tb_n_insns
#pragma weak qemu_plugin_tb_get_insn
#pragma weak qemu_plugin_insn_haddr
#pragma weak qemu_plugin_insn_size

namespace blastcell::vmm::shim {
namespace {

uint8_t* counters = nullptr;
uint64_t kernel_start = 0;

void Count(unsigned /*cpu*/, void* counter) {
  uint8_t& count = *static_cast<uint8_t*>(counter);
  if (count != UINT8_MAX) ++count;
}

// Programs share addresses, so a block's length and first instruction help to tell them apart.
uint64_t HashOf(const void* block) {
  const void* const first = qemu_plugin_tb_get_insn(block, 0);
  const uint64_t address = qemu_plugin_tb_vaddr(block);
  uint32_t code = 0;
  if (const void* bytes = qemu_plugin_insn_haddr(first)) {
    const size_t in_page = 1024 - address % 1024;  // The smallest that any board has.
    std::memcpy(&code, bytes, std::min({sizeof code, qemu_plugin_insn_size(first), in_page}));
  }
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  return ((address * kOdd + code) * kOdd + qemu_plugin_tb_n_insns(block)) * kOdd;
}

void Instrument(uint64_t /*id*/, void* block) {
  const uint64_t address = qemu_plugin_tb_vaddr(block);
  if (address >= kernel_start || coverage::IsLabCode(address)) return;
  uint8_t* const counter = counters + (HashOf(block) >> (64 - coverage::kCounterBits));
  qemu_plugin_register_vcpu_tb_exec_cb(block, Count, 0, counter);
}

}  // namespace

// Its one argument is "kernel=ADDRESS".
extern "C" int qemu_plugin_install(uint64_t id, const void* /*info*/, int argc, char** argv) {
  void* const mapped =
      mmap(nullptr, coverage::kCounters, PROT_READ | PROT_WRITE, MAP_SHARED, kCoverageFile, 0);
  if (argc != 1 || mapped == MAP_FAILED) return 1;
  counters = static_cast<uint8_t*>(mapped);
  kernel_start = strtoull(strchr(argv[0], '=') + 1, nullptr, 10);
  qemu_plugin_register_vcpu_tb_trans_cb(id, Instrument);
  return 0;
}

}  // namespace blastcell::vmm::shim
