#include "engine/jail/devices.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace blastcell::jail {

bool InContainer() { return Exists("/.dockerenv") || Exists("/run/.containerenv"); }

Status CheckDevice(const Path& device) {
  if (!Exists(device)) return Fail(Fault::kLab, device, " does not exist");
  const auto opened = OpenFile(device, O_RDWR);
  return opened ? Status() : Fail(Fault::kLab, opened.error().message);
}

std::string DeviceOption(const Path& device) {
  struct stat status {};
  const bool needs_group = stat(device.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) == 0;
  if (!needs_group) return Cat("start the container with `--device ", device, "`");
  return Cat("give the container its group: `--group-add $(stat -c %g ", device,
             ")`, or in rootless Podman `--group-add keep-groups`");
}

}  // namespace blastcell::jail
