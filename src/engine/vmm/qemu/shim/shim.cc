// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
//
// Preloaded into QEMU, this gives the guest layered, copy-on-write memory.
//
// QEMU is told that its RAM is a shared file, so that with `x-ignore-shared` it saves and loads
// device state alone. The shim makes that mapping private and anonymous instead, and later maps a
// snapshot's layers over it from read-only descriptors, which it closes before the guest runs.
// The file named to QEMU is /dev/null, so without the shim QEMU cannot start at all.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "engine/vmm/qemu/shim/rewind.h"

namespace blastcell::vmm::shim {
namespace {

char* ram = nullptr;

size_t RamBytes() {
  const char* text = getenv(kRamBytesVariable);
  return text != nullptr ? strtoull(text, nullptr, 10) : 0;
}

void* Map(void* address, size_t length, int protection, int flags, int fd, off_t offset) {
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, length, protection, flags, fd, offset));
}

void Tell(uint64_t value) { send(kSocket, &value, sizeof value, MSG_NOSIGNAL); }

bool Apply(const Mapping& mapping, int fd, bool by_copy) {
  if (!by_copy) {
    return Map(ram + mapping.offset, mapping.length, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, fd, mapping.file_offset) != MAP_FAILED;
  }
  for (uint64_t done = 0; done < mapping.length;) {
    const ssize_t count =
        pread(fd, ram + mapping.offset + done, mapping.length - done, mapping.file_offset + done);
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

int Load(uint64_t count, const int* fds) {
  uint64_t done = 0;
  errno = EIO;
  const bool loaded = ForEachMapping(fds[0], count, [&](const Mapping& mapping) {
    return Apply(mapping, fds[1 + mapping.layer], done++ >= kMaxMappings);
  });
  return loaded ? 0 : errno;
}

void* Serve(void* /*unused*/) {
  for (;;) {
    Request request;
    int fds[kMaxDescriptors];
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof fds)];
    iovec part{&request, sizeof request};
    msghdr message{.msg_iov = &part,
                   .msg_iovlen = 1,
                   .msg_control = control,
                   .msg_controllen = sizeof control};
    if (recvmsg(kSocket, &message, 0) <= 0) return nullptr;
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    const size_t size = header == nullptr ? 0 : header->cmsg_len - CMSG_LEN(0);
    if (header != nullptr) std::memcpy(fds, CMSG_DATA(header), size);
    const int result = request.type == Request::kLoad    ? Load(request.count, fds)
                       : request.type == Request::kReset ? Reset()
                                                         : Rewind(ram, request, fds);
    for (size_t n = 0; n < size / sizeof(int); ++n) close(fds[n]);
    Tell(result);
  }
}

void* MapRam(void* address, size_t length, int protection, int flags) {
  flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* const mapped = Map(address, length, protection, flags, -1, 0);
  if (mapped == MAP_FAILED) return mapped;
  ram = static_cast<char*>(mapped);
  // A huge page would count 512 pages as changed for one write.
  syscall(SYS_madvise, ram, length, MADV_NOHUGEPAGE);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, Serve, nullptr) != 0) abort();
  pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  Tell(reinterpret_cast<uintptr_t>(ram));
  return mapped;
}

}  // namespace

extern "C" void* mmap64(void* address, size_t length, int protection, int flags, int fd,
                        off64_t offset) noexcept {
  const bool is_ram =
      ram == nullptr && fd >= 0 && (flags & MAP_SHARED) != 0 && length == RamBytes();
  return is_ram ? MapRam(address, length, protection, flags)
                : Map(address, length, protection, flags, fd, offset);
}

extern "C" int ftruncate64(int fd, off64_t length) noexcept {
  if (ram == nullptr && static_cast<size_t>(length) == RamBytes()) return 0;
  return static_cast<int>(syscall(SYS_ftruncate, fd, length));
}

extern "C" int madvise(void* address, size_t length, int advice) noexcept {
  if (address == ram && advice == MADV_HUGEPAGE) return 0;
  return static_cast<int>(syscall(SYS_madvise, address, length, advice));
}

}  // namespace blastcell::vmm::shim
