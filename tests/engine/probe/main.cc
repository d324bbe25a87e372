// jail_probe ACTION [ARGUMENT]: tries one thing from inside a jail, and prints "done" or
// "refused".
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>

namespace {

constexpr int kGolden = 3;  // A read-only descriptor that the test passes.

bool ChangeGolden(const char* path) {
  const long flags = FS_NODUMP_FL;
  return open(path, O_RDWR) >= 0 || truncate(path, 0) == 0 || chmod(path, 0666) == 0 ||
         unlink(path) == 0 || write(kGolden, "x", 1) == 1 || ftruncate(kGolden, 0) == 0 ||
         fchmod(kGolden, 0666) == 0 || futimens(kGolden, nullptr) == 0 ||
         fsetxattr(kGolden, "user.a", "b", 1, 0) == 0 ||
         ioctl(kGolden, FS_IOC_SETFLAGS, &flags) == 0 || fcntl(kGolden, F_SETFL, O_DIRECT) == 0 ||
         fcntl(kGolden, F_SETLEASE, F_RDLCK) == 0 || open("/proc/self/fd/3", O_RDWR) >= 0 ||
         linkat(kGolden, "", AT_FDCWD, "/tmp/link", AT_EMPTY_PATH) == 0 ||
         mmap(nullptr, 1, PROT_WRITE, MAP_SHARED, kGolden, 0) != MAP_FAILED;
}

bool ConnectLoopback(int port) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  return connect(socket(AF_INET, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&address),
                 sizeof address) == 0;
}

bool ConnectAbstract(const std::string& name) {
  sockaddr_un address{AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return connect(socket(AF_UNIX, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&address),
                 sizeof address) == 0;
}

bool HasPrivilege() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2] = {};
  return syscall(SYS_capget, &header, held) != 0 || held[0].permitted != 0 ||
         held[1].permitted != 0 || prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) != 0 || geteuid() == 0 ||
         unshare(CLONE_NEWUSER) == 0 || mount("x", "/tmp", "tmpfs", 0, nullptr) == 0 ||
         prctl(PR_SET_PDEATHSIG, 0) == 0;
}

bool StartThreads(int count) {
  try {
    for (int n = 0; n < count; ++n) std::thread(pause).detach();
  } catch (const std::system_error&) {
    return false;
  }
  return true;
}

bool FillTmp(int mebibytes) {
  const std::string chunk(1 << 19, 'x');
  for (int n = 0; n < 2 * mebibytes; ++n) {
    const int file = open(("/tmp/" + std::to_string(n)).c_str(), O_WRONLY | O_CREAT, 0600);
    if (write(file, chunk.data(), chunk.size()) != static_cast<ssize_t>(chunk.size())) return false;
  }
  return true;
}

bool Perform(const std::string& what, const std::string& text) {
  const int number = std::atoi(text.c_str());
  if (what == "see") return access(text.c_str(), F_OK) == 0;
  if (what == "create") return open(text.c_str(), O_WRONLY | O_CREAT, 0600) >= 0;
  if (what == "change-golden") return ChangeGolden(text.c_str());
  if (what == "connect") return ConnectLoopback(number);
  if (what == "connect-abstract") return ConnectAbstract(text);
  if (what == "signal") return kill(number, 0) == 0;
  if (what == "privilege") return HasPrivilege();
  if (what == "fork") return fork() >= 0;
  if (what == "threads") return StartThreads(number);
  if (what == "fill-tmp") return FillTmp(number);
  if (what == "map") {
    return mmap(nullptr, static_cast<size_t>(number) << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                -1, 0) != MAP_FAILED;
  }
  while (what == "spin") sched_yield();
  if (what == "wait") pause();
  std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  std::fputs(Perform(argv[1], argc > 2 ? argv[2] : "") ? "done" : "refused", stdout);
  std::fflush(stdout);
  _exit(0);
}
