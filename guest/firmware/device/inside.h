#pragma once
#include <sys/types.h>

#include <string>
#include <vector>

#include "base/files.h"
#include "protocol/device.h"

// The firmware runs in namespaces of its own, so that its init is process 1 and its network is
// only what we plug into it. This is how the rest of the stand-in system reaches in.
namespace blastcell::device {

inline constexpr char kPath[] = "/usr/sbin:/usr/bin:/sbin:/bin";
inline constexpr char kNotesFile[] = "/run/interventions";
inline constexpr char kShim[] = "/.libnvram.so";  // In the device.

Path InitFolder();  // The /proc folder of the device's init.
bool Alive();
// Links resolve within the device's root.
Expected<Fd> OpenInside(const std::string& path, int flags);
Expected<Fd> SocketInside(int family, int type, int protocol);

Status EnterNamespace(const Path& process, const char* name);
Status EnterRoot(const Path& process);  // And its namespaces, but for that of PIDs.

// Replaces this process with a program of the device. The caller is already within its root.
[[noreturn]] void Become(const std::vector<std::string>& argv,
                         std::vector<std::string> environment = {});
// spawn.cc: calls `become` in a new process inside the device, with `output`, unless that is -1, as
// its standard output.
Expected<pid_t> SpawnInside(const std::function<void()>& become, int output);
int ShellStatus(int wait_status);

// The record of interventions. It stays usable after a change of root.
class Notes {
 public:
  Notes();
  void Add(std::string_view id, std::string_view detail) const;

 private:
  Fd file_;
};

}  // namespace blastcell::device
