#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/text.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {

void InstallApplets() {
  const std::string folder = Cat(kToolboxInside, "/bin");
  if (Exists(folder + "/ash")) return;
  const pid_t child = fork();
  if (child == 0) Become({folder + "/busybox", "--install", "-s", folder});
  waitpid(child, nullptr, 0);
}

Expected<int> Exec(const std::string& folder, std::vector<std::string> argv) {
  const auto become = [&] {
    InstallApplets();
    if (!folder.empty() && chdir(folder.c_str()) != 0) return std::perror(folder.c_str());
    // The device's own programs come first.
    setenv("PATH", Cat(kPath, ":", kToolboxInside, "/bin").c_str(), 1);
    setenv("SHELL", "/bin/sh", 1);
    if (Exists(kShim)) setenv("LD_PRELOAD", kShim, 0);
    // As the agent does for any guest, since shells and the SDK ask for bash.
    if (argv[0] == "bash" && !Exists("/bin/bash")) argv[0] = "/bin/sh";
    execvp(argv[0].c_str(), CStrings(argv).data());
    std::perror(argv[0].c_str());
  };
  const pid_t child = TRY(SpawnInside(become, -1));
  std::signal(SIGINT, SIG_IGN);
  int status = 0;
  waitpid(child, &status, 0);
  return ShellStatus(status);
}

}  // namespace blastcell::device
