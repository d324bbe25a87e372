#include <fcntl.h>
#include <mtd/mtd-user.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "guest/firmware/device/board.h"

namespace blastcell::device {
namespace {

constexpr int kMaxPartitions = 32;
constexpr uint32_t kUnnamedSize = 4 << 20;
constexpr uint32_t kMaxErasedBytes = 8 << 20;  // The rest of a blank partition reads as zeroes.
constexpr uint32_t kEraseSize = 64 << 10;

Path OnBoard(const std::string& name) { return Path(kBoardFolder) / name; }

std::string TableOf(const std::vector<Partition>& partitions) {
  std::string table = "dev:    size   erasesize  name\n";
  for (size_t number = 0; number < partitions.size(); ++number) {
    char start[64];
    std::snprintf(start, sizeof start, "mtd%zu: %08x %08x", number, partitions[number].size,
                  kEraseSize);
    table += Cat(start, " \"", partitions[number].name, "\"\n");
  }
  return table;
}

Status Erase(const Path& file, uint32_t start, uint32_t size) {
  const Fd flash = TRY(OpenFile(file, O_WRONLY | O_CREAT));
  return WriteAt(flash.get(), std::string(std::min(size, kMaxErasedBytes), '\xff'), start);
}

bool IsWritable(const std::string& type) {
  return type == "jffs2" || type == "ubifs" || type.starts_with("yaffs");
}

// Makes `folder` appear at `target`, as the process `pid` sees that.
bool Graft(const Path& folder, pid_t pid, const std::string& target) {
  const pid_t child = fork();
  if (child == 0) {
    const Path process = Cat("/proc/", pid);
    const int tree = open_tree(AT_FDCWD, folder.c_str(), OPEN_TREE_CLONE);
    const int here = open((process / "cwd").c_str(), O_RDONLY);
    const bool done = EnterRoot(process) && fchdir(here) == 0 &&
                      move_mount(tree, "", AT_FDCWD, target.c_str(),
                                 MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_SYMLINKS) == 0;
    _exit(done ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace

// Such as /dev/mtd3, /dev/mtd3ro, /dev/mtd/3, /dev/mtdblock3 and, for a mount, mtd:NAME.
std::optional<int> Flash::PartitionAt(const std::string& path) const {
  if (path.starts_with("mtd:")) {
    const auto named = std::ranges::find(plan_.partitions, path.substr(4), &Partition::name);
    if (named == plan_.partitions.end()) return std::nullopt;
    return named - plan_.partitions.begin();
  }
  if (path == "/dev/mtd") return 0;
  const size_t digits = path.find_first_of("0123456789");
  if (!path.starts_with("/dev/mtd") || digits == std::string::npos) return std::nullopt;
  const int64_t number = ParseInteger(ReplaceAll(path.substr(digits), "ro", "")).value_or(-1);
  if (number < 0 || number >= kMaxPartitions) return std::nullopt;
  return number;
}

uint32_t Flash::SizeOf(int partition) const {
  const auto number = static_cast<size_t>(partition);
  return number < plan_.partitions.size() ? plan_.partitions[number].size : kUnnamedSize;
}

std::optional<Reply> Flash::Open(const std::string& path, int flags) {
  if (path == "/proc/mtd") {
    if (!Exists(OnBoard("mtd"))) (void)WriteFile(OnBoard("mtd"), TableOf(plan_.partitions));
    return OpenModel(OnBoard("mtd"), O_RDONLY);
  }
  const std::optional<int> partition = PartitionAt(path);
  if (!partition || (flags & O_DIRECTORY) != 0) return std::nullopt;
  const Path file = OnBoard(Cat("flash/", *partition));
  if (!Exists(file) && Erase(file, 0, SizeOf(*partition))) {
    (void)!truncate(file.c_str(), SizeOf(*partition));
  }
  if (!std::exchange(opened_, true)) {
    notes_.Add("flash", "its flash partitions are files, and blank unless the image is a dump");
  }
  return OpenModel(file, flags);
}

std::optional<Reply> Flash::Control(const Request& request, const std::string& file) const {
  if (!file.starts_with(OnBoard("flash/").native())) return std::nullopt;
  const uint32_t size =
      SizeOf(static_cast<int>(ParseInteger(Path(file).filename().native()).value_or(0)));
  const auto answer = [&](const auto& value) {
    return WriteMemory(request.pid, request.arguments[2], BytesOf(value)) ? 0 : -EFAULT;
  };
  switch (static_cast<uint32_t>(request.arguments[1])) {
    case MEMGETINFO:
      return answer(mtd_info_user{MTD_NORFLASH, MTD_CAP_NORFLASH, size, kEraseSize, 1});
    case MEMGETREGIONCOUNT:
      return answer(0);
    case BLKGETSIZE:
      return answer(size / 512);
    case MEMERASE: {
      erase_info_user range{};
      const std::string bytes = ReadMemory(request.pid, request.arguments[2], sizeof range);
      std::memcpy(&range, bytes.data(), bytes.size());
      const bool fits = range.start <= size && range.length <= size - range.start;
      return fits && Erase(file, range.start, range.length) ? 0 : -EINVAL;
    }
    default:
      return 0;
  }
}

// The image's filesystem in that partition, or else the next one that fits, or else an empty one.
Path Flash::FolderFor(const std::string& source, const std::string& type) {
  if (const auto known = mounted_.find(source); known != mounted_.end()) return known->second;
  const int partition = PartitionAt(source).value_or(-2);
  const auto find = [&](const auto& fits) {
    for (size_t number = 0; number < plan_.mountable.size(); ++number) {
      Path folder = OnBoard(Cat("filesystems/", number));
      const auto is_there = [&](const auto& mount) { return mount.second == folder; };
      if (fits(plan_.mountable[number]) && std::ranges::none_of(mounted_, is_there)) return folder;
    }
    return Path();
  };
  Path folder = find([&](const Mountable& one) { return one.partition == partition; });
  if (folder.empty()) {
    folder = find([&](const Mountable& one) { return type.starts_with(one.format); });
  }
  // Without a type, `mount` tries those that our kernel has.
  if (folder.empty() && type.starts_with("ext")) {
    folder = find([](const Mountable& one) { return !IsWritable(one.format); });
  }
  if (folder.empty() && IsWritable(type)) folder = OnBoard("empty/" + Hex(source.substr(0, 100)));
  if (!folder.empty() && MakeFolders(folder)) mounted_[source] = folder;
  return folder;
}

std::optional<Reply> Flash::Mount(const Request& request) {
  const std::string source = ReadText(request.pid, request.arguments[0]);
  const bool is_flash = source.starts_with("/dev/mtd") || source.starts_with("mtd:") ||
                        source.starts_with("/dev/ubi") || source.starts_with("ubi") ||
                        source.starts_with("/dev/mmcblk");
  if (!is_flash || (request.arguments[3] & (MS_REMOUNT | MS_BIND | MS_MOVE)) != 0) {
    return std::nullopt;
  }
  const std::string target = ReadText(request.pid, request.arguments[1]);
  const Path folder = FolderFor(source, ReadText(request.pid, request.arguments[2]));
  if (folder.empty()) return -ENODEV;
  if (!Graft(folder, request.pid, target)) return -ENOENT;
  const bool is_empty = folder.parent_path().filename() == "empty";
  notes_.Add("mount", Cat(Printable(source), " at ", Printable(target), " is ",
                          is_empty ? "an empty folder" : "a filesystem of the image"));
  return 0;
}

}  // namespace blastcell::device
