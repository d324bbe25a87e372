#include "engine/jail/jail.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/jail/delegation.h"
#include "tests/unit/support.h"

namespace blastcell::jail {
namespace {

Spec ProbeSpec(const std::string& action, const std::string& argument = "") {
  // As many calls as the most trusted of our jailed programs gets.
  return {.program = OwnExecutable().parent_path() / "jail_probe",
          .args = {action, argument},
          .system_calls = {"socket", "connect", "ioctl", "unlink", "capget"}};
}

std::string Outcome(const Spec& spec, int golden = -1) {
  auto [output, input] = Must(Pipe());
  const Jail jail = Must(Jail::Start(spec, {-1, input.get(), input.get(), golden}));
  input.Reset();
  return Must(ReadToEnd(output.get(), 4096, After(120s)));
}

std::string Try(const std::string& action, const std::string& argument = "") {
  return Outcome(ProbeSpec(action, argument));
}

template <typename Address>
Fd Listen(int family, Address& address) {
  Fd listener(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  EXPECT_EQ(listen(listener.get(), 1), 0);
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return listener;
}

TEST(Jail, HidesHostFiles) {
  const TempFolder folder = TestFolder();
  for (const Path& path : {folder.path(), Path("/etc/passwd"), Path("/proc/self"), Path("/home"),
                           Path("/sys"), Path("/usr/bin"), Path("/dev/kvm"), Path("/../etc")}) {
    EXPECT_EQ(Try("see", path), "refused") << path;
  }
  EXPECT_EQ(Try("see", "/dev/null"), "done");
  EXPECT_EQ(Try("create", "/tmp/own"), "done");
  EXPECT_EQ(Try("create", "/own"), "refused");
  EXPECT_EQ(Try("create", "/usr/lib/x86_64-linux-gnu/own"), "refused");
}

TEST(Jail, CannotReachTheHostsNetworkOrProcesses) {
  sockaddr_in inet{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  const Fd tcp = Listen(AF_INET, inet);
  EXPECT_EQ(Try("connect", Cat(ntohs(inet.sin_port))), "refused");

  const std::string name = NewId("test");
  sockaddr_un local{AF_UNIX};
  name.copy(local.sun_path + 1, name.size());
  const Fd abstract = Listen(AF_UNIX, local);
  EXPECT_EQ(Try("connect-abstract", name), "refused");
  EXPECT_EQ(Try("signal", Cat(getpid())), "refused");
}

TEST(Jail, CannotChangeTheGoldenImage) {
  const TempFolder folder = TestFolder();
  const Path golden = folder.path() / "golden";
  Must(WriteFile(golden, "golden"));
  // The worst case: the file belongs to the very user that the jail runs as.
  ASSERT_EQ(chown(golden.c_str(), JailUser(), -1), 0);
  const Fd reader = Must(OpenFile(golden, O_RDONLY));
  Spec spec = ProbeSpec("see", "/golden");
  spec.files = {{golden, "/golden"}};
  EXPECT_EQ(Outcome(spec, reader.get()), "done");
  spec.args[0] = "change-golden";
  EXPECT_EQ(Outcome(spec, reader.get()), "refused");
  EXPECT_EQ(Must(ReadFile(golden)), "golden");
}

TEST(Jail, HoldsNoPrivilege) {
  EXPECT_EQ(Try("privilege"), "refused");
  const Jail jail = Must(Jail::Start(ProbeSpec("wait"), {}));
  const std::string status = Must(ReadFile(Cat("/proc/", jail.pid(), "/status")));
  EXPECT_THAT(status, HasSubstr("Seccomp:\t2"));
  EXPECT_THAT(status, HasSubstr("NoNewPrivs:\t1"));
  EXPECT_THAT(status, HasSubstr(Cat("Uid:\t", JailUser(), "\t")));
  EXPECT_NE(JailUser(), 0U);
}

TEST(Jail, LimitsMemoryProcessesDiskAndCpu) {
  EXPECT_EQ(Try("map", "64"), "done");
  EXPECT_EQ(Try("map", "2048"), "refused");
  EXPECT_EQ(Try("fork"), "refused");
  EXPECT_EQ(Try("threads", "8"), "done");
  EXPECT_EQ(Try("threads", "32"), "refused");
  EXPECT_EQ(Try("fill-tmp", "1"), "done");
  EXPECT_EQ(Try("fill-tmp", "2"), "refused");
  Spec spinner = ProbeSpec("spin");
  spinner.limits.cpu_seconds = 1;
  EXPECT_EQ(Must(Must(Jail::Start(spinner, {})).Wait(After(120s))), 128 + SIGKILL);
}

TEST(Jail, GetsACgroupWhereOneIsDelegated) {
  if (!DelegatedCgroup())
    GTEST_SKIP() << DelegatedCgroup().error().message << "; the kvm suite has one";
  Path cgroup;
  {
    const Jail jail = Must(Jail::Start(ProbeSpec("wait"), {}));
    const std::string membership = Must(ReadFile(Cat("/proc/", jail.pid(), "/cgroup")));
    cgroup = Cat("/sys/fs/cgroup", Trim(membership).substr(3));
    EXPECT_EQ(cgroup.parent_path(), *DelegatedCgroup());
    EXPECT_EQ(Must(ReadFile(cgroup / "memory.max")), Cat(257 << 20, "\n"));
    EXPECT_EQ(Must(ReadFile(cgroup / "pids.max")), "16\n");
    EXPECT_EQ(Must(ReadFile(cgroup / "cpu.max")), "100000 100000\n");
  }
  EXPECT_FALSE(Exists(cgroup));
}

TEST(Jail, IsTheSameWithoutClone3) {
  std::thread([] {  // Which has a filter of its own, as Docker's default one answers.
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    ASSERT_EQ(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SYS_clone3, 0), 0);
    ASSERT_EQ(seccomp_load(filter), 0);
    seccomp_release(filter);
    EXPECT_EQ(Try("see", "/etc/passwd"), "refused");
    const Jail jail = Must(Jail::Start(ProbeSpec("wait"), {}));
    for (const char* kind : {"user", "mnt", "pid", "net", "ipc", "uts", "cgroup"}) {
      EXPECT_NE(std::filesystem::read_symlink(Cat("/proc/", jail.pid(), "/ns/", kind)),
                std::filesystem::read_symlink(Cat("/proc/self/ns/", kind)));
    }
    if (DelegatedCgroup()) {
      EXPECT_THAT(Must(ReadFile(Cat("/proc/", jail.pid(), "/cgroup"))), HasSubstr("/jail_"));
    }
    jail.Kill();
    EXPECT_EQ(Must(jail.Wait(After(60s))), 128 + SIGKILL);
  })
      .join();
}

TEST(Jail, DiesWithItsWarden) {
  const Jail jail = Must(Jail::Start(ProbeSpec("wait"), {}));
  const Fd program(static_cast<int>(syscall(SYS_pidfd_open, jail.pid(), 0)));
  kill(jail.pids()[1], SIGKILL);
  EXPECT_TRUE(Await(program.get(), POLLIN, After(60s)));
}

TEST(Jail, RunsNothingWhenAGuardFails) {
  Spec spec = ProbeSpec("wait");
  spec.files = {{"/no/such/file", "/file"}};
  EXPECT_THAT(ErrorOf(Jail::Start(spec, {})), HasSubstr("cannot bind /no/such/file"));
}

}  // namespace
}  // namespace blastcell::jail
