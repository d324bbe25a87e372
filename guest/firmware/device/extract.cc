#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cstring>

#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

constexpr size_t kBlock = 512;

// GNU tar's header.
struct Header {
  char name[100], mode[8], uid[8], gid[8], size[12], mtime[12], checksum[8];
  char type;
  char link[100], magic[8], user[32], group[32], major[8], minor[8], rest[167];
};
static_assert(sizeof(Header) == kBlock);

template <size_t kSize>
std::string TextOf(const char (&field)[kSize]) {
  return {field, strnlen(field, kSize)};
}

// Octal, or base 256 behind a set top bit.
template <size_t kSize>
uint32_t NumberOf(const char (&field)[kSize]) {
  if ((field[0] & 0x80) == 0) return std::strtoul(TextOf(field).c_str(), nullptr, 8);
  uint32_t number = 0;
  for (const char byte : field) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

Status ReadContent(int archive, size_t size, const Sink& sink) {
  static char buffer[128 * kBlock];
  while (size > 0) {
    const size_t piece = std::min(size, sizeof buffer);
    TRY(ReadExactly(archive, {buffer, (piece + kBlock - 1) / kBlock * kBlock}));
    TRY(sink({buffer, piece}));
    size -= piece;
  }
  return {};
}

Status Create(int archive, const Header& header, const std::string& name, const std::string& link) {
  const char* path = name.c_str();
  const dev_t device = makedev(NumberOf(header.major), NumberOf(header.minor));
  int failed = 0;
  switch (header.type) {
    case '2':
      // A link may be empty in an image, but not on our disk.
      return symlink(link.c_str(), path) == 0 || link.empty() ? Status() : FailErrno(name);
    case '3':
    case '4':
      failed = mknod(path, header.type == '3' ? S_IFCHR : S_IFBLK, device);
      break;
    case '5':
      failed = mkdir(path, 0700);
      break;
    case '6':
      failed = mkfifo(path, 0600);
      break;
    default:
      const Fd file = TRY(OpenFile(name, O_WRONLY | O_CREAT));
      TRY(ReadContent(archive, NumberOf(header.size), SinkTo(file.get())));
  }
  if (failed != 0 || chown(path, NumberOf(header.uid), NumberOf(header.gid)) != 0 ||
      chmod(path, NumberOf(header.mode)) != 0) {
    return FailErrno("cannot create ", name);
  }
  return {};
}

}  // namespace

Status Extract(int archive, const char* folder) {
  TRY(MakeFolders(folder));
  if (chroot(folder) != 0 || chdir("/") != 0) return FailErrno("cannot enter ", folder);
  std::string name;
  std::string link;
  for (Header header{};;) {
    TRY(ReadExactly(archive, WritableBytes(header)));
    if (header.name[0] == '\0') return ReadToEnd(archive, 1 << 20).map([](auto&&) {});
    if (header.type == 'L' || header.type == 'K') {  // The next entry's long name or target.
      std::string& text = header.type == 'L' ? name : link;
      TRY(ReadContent(archive, NumberOf(header.size), [&](std::string_view bytes) {
        text += bytes.substr(0, bytes.find('\0'));
        return Status();
      }));
      continue;
    }
    TRY(Create(archive, header, name.empty() ? TextOf(header.name) : name,
               link.empty() ? TextOf(header.link) : link));
    name.clear();
    link.clear();
  }
}

}  // namespace blastcell::device
