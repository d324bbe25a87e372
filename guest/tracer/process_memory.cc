#include "guest/tracer/process_memory.h"

#include <fcntl.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "guest/tracer/idleness.h"

namespace blastcell::guest {
namespace {

constexpr uint64_t kPage = 4096;
constexpr uint64_t kMaxRegionPages = 1 << 18;  // Runtimes reserve terabytes that they never touch.
constexpr uint64_t kPresent = 1ULL << 63;
constexpr uint64_t kFileOrShared = 1ULL << 61;

struct Region {
  uint64_t first_page = 0;
  uint64_t pages = 0;
  bool has_file = false;  // One that can be read from the disk.
};

// From lines such as "7f00-7f21 rw-p 00000000 fe:00 1234 /usr/lib/libc.so.6".
std::vector<Region> Regions(std::string_view maps) {
  std::vector<Region> regions;
  for (const std::string& line : Split(maps, '\n')) {
    char* rest = nullptr;
    const uint64_t start = strtoull(line.c_str(), &rest, 16);
    if (*rest != '-') continue;
    const uint64_t end = strtoull(rest + 1, &rest, 16);
    if (line.find("[v") != std::string::npos) continue;  // The vDSO and its data.
    const bool has_file = line.find('/') != std::string::npos && !line.ends_with("(deleted)");
    regions.push_back({start / kPage, std::min((end - start) / kPage, kMaxRegionPages), has_file});
  }
  return regions;
}

// The copy lies in the guest's own memory until it is sent.
uint64_t RoomForCopy() {
  constexpr std::string_view kKey = "MemAvailable:";
  const std::string figures = ReadProc("/proc/meminfo");
  const size_t at = figures.find(kKey);
  return at == std::string::npos ? 0
                                 : strtoull(&figures[at + kKey.size()], nullptr, 10) * 1024 / 4 * 3;
}

}  // namespace

Expected<MemoryCopy> CopyProcessMemory(uint32_t thread, uint64_t limit) {
  const Path folder = Cat("/proc/", thread);
  const Fd memory = TRY(OpenFile(folder / "mem", O_RDONLY));
  const Fd pagemap = TRY(OpenFile(folder / "pagemap", O_RDONLY));
  const std::vector<Region> regions = Regions(TRY(ReadFile(folder / "maps", 8 << 20)));
  if (regions.empty()) return Fail(Fault::kNotFound, "the process is gone");
  limit = std::min(limit, RoomForCopy());
  MemoryCopy copy;
  copy.file = TRY(MemoryFile(""));
  std::vector<uint64_t> entries;
  std::array<char, kPage> page{};
  for (const Region& region : regions) {
    entries.resize(region.pages);
    const std::span<char> into(reinterpret_cast<char*>(entries.data()), region.pages * 8);
    if (!ReadAt(pagemap.get(), into, region.first_page * 8)) continue;
    for (uint64_t i = 0; i < region.pages; ++i) {
      if ((entries[i] & kPresent) == 0) continue;
      if (region.has_file && (entries[i] & kFileOrShared) != 0) continue;
      copy.cut = copy.size + kPage > limit;
      if (copy.cut) return copy;
      if (!ReadAt(memory.get(), page, (region.first_page + i) * kPage)) continue;
      TRY(WriteAll(copy.file.get(), {page.data(), page.size()}));
      copy.size += kPage;
    }
  }
  return copy;
}

}  // namespace blastcell::guest
