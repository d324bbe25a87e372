#include "guest/tracer/ring.h"

#include <linux/bpf.h>
#include <sys/mman.h>

#include "guest/tracer/state.h"

namespace blastcell::guest {
namespace {

constexpr size_t kRingPageBytes = 4096;

Expected<char*> MapPart(int map, size_t size, int protection, off_t offset) {
  void* address = mmap(nullptr, size, protection, MAP_SHARED, map, offset);
  if (address == MAP_FAILED) return FailErrno("cannot map the event buffer");
  return static_cast<char*>(address);
}

}  // namespace

Expected<Ring> Ring::Map(int map) {
  Ring ring;
  ring.consumed_ =
      reinterpret_cast<uint64_t*>(TRY(MapPart(map, kRingPageBytes, PROT_READ | PROT_WRITE, 0)));
  // The data comes twice in a row, so that a record never wraps.
  const char* rest =
      TRY(MapPart(map, kRingPageBytes + 2 * BC_RING_BYTES, PROT_READ, kRingPageBytes));
  ring.produced_ = reinterpret_cast<const uint64_t*>(rest);
  ring.data_ = rest + kRingPageBytes;
  return ring;
}

std::string_view Ring::Peek() const {
  if (*consumed_ == __atomic_load_n(produced_, __ATOMIC_ACQUIRE)) return {};
  const char* header = data_ + *consumed_ % BC_RING_BYTES;
  const uint32_t size =
      __atomic_load_n(reinterpret_cast<const uint32_t*>(header), __ATOMIC_ACQUIRE);
  if ((size & BPF_RINGBUF_BUSY_BIT) != 0) return {};
  return {header + BPF_RINGBUF_HDR_SZ, size};
}

void Ring::Pop(std::string_view record) {
  const uint64_t step = (BPF_RINGBUF_HDR_SZ + record.size() + 7) / 8 * 8;
  __atomic_store_n(consumed_, *consumed_ + step, __ATOMIC_RELEASE);
}

}  // namespace blastcell::guest
