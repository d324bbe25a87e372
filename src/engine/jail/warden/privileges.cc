#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/jail/warden/guards.h"

namespace blastcell::jail {

Status LeaveGroups(const std::vector<Visible>& but_those_of) {
  std::vector<gid_t> kept;
  for (const Visible& file : but_those_of) {
    struct stat status {};
    const bool is_device = stat(file.host.c_str(), &status) == 0 && S_ISCHR(status.st_mode);
    if (is_device && status.st_gid != 0 && status.st_gid != kInnerId) kept.push_back(status.st_gid);
  }
  if (setgroups(kept.size(), kept.data()) != 0) return FailErrno("cannot leave root's groups");
  return {};
}

Status BecomeInnerUser() {
  if (setresgid(kInnerId, kInnerId, kInnerId) != 0 ||
      setresuid(kInnerId, kInnerId, kInnerId) != 0) {
    return FailErrno("cannot change user");
  }
  return {};
}

Status DropPrivileges(const std::string& seccomp_filter) {
  for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; ++capability) {
    if (prctl(PR_CAPBSET_DROP, capability) != 0) return FailErrno("cannot drop capabilities");
  }
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[2] = {};
  if (syscall(SYS_capset, &header, none) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return FailErrno("cannot drop capabilities");
  }
  const sock_fprog program{
      static_cast<unsigned short>(seccomp_filter.size() / sizeof(sock_filter)),
      reinterpret_cast<sock_filter*>(const_cast<char*>(seccomp_filter.data()))};
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    return FailErrno("cannot apply the seccomp filter");
  }
  return {};
}

}  // namespace blastcell::jail
