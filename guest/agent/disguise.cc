#include "guest/agent/disguise.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>
#include <utmp.h>

#include <cstring>

#include "base/files.h"
#include "base/text.h"

namespace blastcell::guest {

void SetVolumeSerial(const std::string& uuid) {
  struct {  // The kernel's struct fsuuid, with room for the bytes that follow it.
    uint32_t size = 16;
    uint32_t flags = 0;
    uint8_t bytes[16] = {};
  } request;
  constexpr unsigned long kSetUuid = _IOC(_IOC_WRITE, 'f', 44, 8);  // EXT4_IOC_SETFSUUID
  std::string digits = uuid;
  std::erase(digits, '-');
  if (digits.size() != 2 * sizeof request.bytes) return;
  for (size_t n = 0; n < sizeof request.bytes; ++n) {
    request.bytes[n] = ParseInteger(digits.substr(2 * n, 2), 16).value_or(0);
  }
  const Fd root(open("/", O_RDONLY | O_CLOEXEC));
  if (ioctl(root.get(), kSetUuid, &request) != 0) return;
  mkdir("/dev/disk", 0755);
  mkdir("/dev/disk/by-uuid", 0755);
  (void)!symlink(Exists("/dev/vda") ? "../../vda" : "../../sda",
                 Cat("/dev/disk/by-uuid/", uuid).c_str());
}

void RefreshLogins() {
  const Fd file(open("/run/utmp", O_RDWR | O_CLOEXEC));
  struct sysinfo system {};
  if (!file || sysinfo(&system) != 0) return;
  const time_t now = time(nullptr);
  utmp entry{};
  for (uint64_t at = 0; ReadAt(file.get(), WritableBytes(entry), at); at += sizeof entry) {
    const bool is_login = entry.ut_type == USER_PROCESS;
    entry.ut_tv.tv_sec = static_cast<int32_t>(now - system.uptime + (is_login ? 70 : 0));
    (void)WriteAt(file.get(), BytesOf(entry), at);
    if (!is_login) continue;
    const std::string_view line(entry.ut_line, strnlen(entry.ut_line, sizeof entry.ut_line));
    const timespec times[2] = {{now - 3, 0}, {now - 3, 0}};
    utimensat(AT_FDCWD, Cat("/dev/", line).c_str(), times, 0);
  }
}

}  // namespace blastcell::guest
