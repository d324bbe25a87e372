#include "engine/vmm/qemu/ram.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>

namespace blastcell::vmm {
namespace {

using image::kPage;

constexpr uint64_t kBatchPages = 128;
constexpr Millis kRewindTime = 10s;  // A new VMM is quicker than waiting any longer.

Expected<uint64_t> ReceiveNumber(int shim, Millis patience = 60s) {
  uint64_t value = 0;
  if (!ReadExactly(shim, WritableBytes(value), After(patience))) {
    return Fail(Fault::kGuestLost, "QEMU has ended");
  }
  return value;
}

// A written page of a private mapping is anonymous: in memory or swapped, and not the file's.
// The bits are those of the kernel's Documentation/admin-guide/mm/pagemap.rst.
bool IsWritten(uint64_t entry) { return entry >> 62 != 0 && (entry >> 61 & 1) == 0; }

}  // namespace

Expected<Ram> Ram::Attach(Fd shim, pid_t qemu, uint64_t size) {
  Ram ram;
  ram.address_ = TRY(ReceiveNumber(shim.get()));
  ram.shim_ = std::move(shim);
  ram.qemu_ = qemu;
  ram.loaded_ = image::Image(size);
  return ram;
}

Status Ram::Load(const image::Image& content) {
  if (content.size() != loaded_.size()) {
    return Fail(Fault::kBadInput, "the snapshot's memory is not the size of its machine's");
  }
  std::string table;
  for (const image::Piece& piece : content.pieces()) {
    table += BytesOf(
        shim::Mapping{piece.page * kPage, piece.count * kPage, piece.slot * kPage, piece.layer});
  }
  const Fd table_file = TRY(MemoryFile(table));
  std::vector<int> fds = {table_file.get()};
  for (const image::LayerPtr& layer : content.layers()) fds.push_back(layer->fd());
  TRY(Ask({shim::Request::kLoad, content.pieces().size()}, fds, 60s));
  loaded_ = content;
  return {};
}

Status Ram::Ask(const shim::Request& request, std::span<const int> fds, Millis patience) {
  TRY(SendPacket(shim_.get(), BytesOf(request), fds, After(patience)));
  const auto code = static_cast<int>(TRY(ReceiveNumber(shim_.get(), patience)));
  if (code == 0) return {};
  const bool loads = request.type == shim::Request::kLoad;
  return FailWithCode(code, loads ? "cannot map the snapshot's memory" : "cannot rewind QEMU");
}

Status Ram::ResetMachine() {
  if (loaded_.pieces().size() > shim::kMaxMappings) {
    return Fail(Fault::kConflict, "the snapshot's memory is in too many pieces for a rewind");
  }
  return Ask({shim::Request::kReset}, {}, kRewindTime);
}

Status Ram::Rewind(int devices, const std::vector<std::pair<int, int>>& plugs) {
  const std::vector<image::Extent> runs = TRY(WrittenPages());
  std::string table;
  for (const image::Extent& run : runs) {
    table += BytesOf(shim::Mapping{run.page * kPage, run.count * kPage});
  }
  const Fd table_file = TRY(MemoryFile(table));
  shim::Request request = {shim::Request::kRewind, runs.size()};
  std::vector<int> fds = {table_file.get(), devices};
  for (size_t n = 0; n < plugs.size(); ++n) {
    request.replaced[n] = plugs[n].first;
    fds.push_back(plugs[n].second);
  }
  return Ask(request, fds, kRewindTime);
}

Expected<std::vector<image::Extent>> Ram::WrittenPages() const {
  const Fd pagemap = TRY(OpenFile(Cat("/proc/", qemu_, "/pagemap"), O_RDONLY));
  const uint64_t pages = loaded_.size() / kPage;
  std::vector<image::Extent> runs;
  std::vector<uint64_t> entries;
  for (uint64_t first = 0; first < pages; first += entries.size()) {
    entries.resize(std::min<uint64_t>(pages - first, 16384));
    TRY(ReadAt(pagemap.get(), {reinterpret_cast<char*>(entries.data()), entries.size() * 8},
               (address_ / kPage + first) * 8));
    uint64_t page = first;
    for (const uint64_t entry : entries) {
      if (IsWritten(entry)) {
        if (runs.empty() || runs.back().page + runs.back().count != page ||
            runs.back().count == kBatchPages) {
          runs.push_back({page});
        }
        ++runs.back().count;
      }
      ++page;
    }
  }
  return runs;
}

Expected<image::Image> Ram::Save(const Path& folder) const {
  const std::vector<image::Extent> runs = TRY(WrittenPages());
  image::LayerWriter writer = TRY(image::LayerWriter::Create(folder));
  std::string buffer(2 * kBatchPages * kPage, '\0');
  for (size_t first = 0; first < runs.size();) {
    std::vector<iovec> theirs;
    iovec ours{buffer.data(), 0};
    for (size_t n = first; n < runs.size() && ours.iov_len < kBatchPages * kPage; ++n) {
      theirs.push_back(
          {reinterpret_cast<void*>(address_ + runs[n].page * kPage), runs[n].count * kPage});
      ours.iov_len += theirs.back().iov_len;
    }
    if (process_vm_readv(qemu_, &ours, 1, theirs.data(), theirs.size(), 0) !=
        static_cast<ssize_t>(ours.iov_len)) {
      return FailErrno("cannot read the guest's memory");
    }
    std::string_view rest = buffer;
    for (const iovec& run : theirs) {
      const uint64_t page = runs[first++].page;
      const std::string_view bytes = rest.substr(0, run.iov_len);
      TRY(loaded_.layers().empty() ? writer.AddSparse(page, bytes) : writer.Add(page, bytes));
      rest.remove_prefix(run.iov_len);
    }
  }
  image::LayerPtr written = TRY(writer.Finish());
  return loaded_.With(std::move(written), folder);
}

}  // namespace blastcell::vmm
