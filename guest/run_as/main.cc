// run-as UID GID GROUPS FOLDER PROGRAM [ARGUMENT...]
// Starts a program as an image's user, in a root that may have no tool for that. GROUPS are numbers
// with commas between them.
#include <grp.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  constexpr int kProgram = 5;
  if (argc <= kProgram) return 2;
  std::vector<gid_t> groups;
  for (char* rest = argv[3]; *rest != '\0'; rest += *rest == '\0' ? 0 : 1) {
    groups.push_back(std::strtoul(rest, &rest, 10));
  }
  if (setgroups(groups.size(), groups.data()) != 0 ||
      setgid(std::strtoul(argv[2], nullptr, 10)) != 0 || chdir(argv[4]) != 0 ||
      setuid(std::strtoul(argv[1], nullptr, 10)) != 0) {
    std::perror("cannot become the image's user");
    return 126;
  }
  execvp(argv[kProgram], argv + kProgram);
  std::perror(argv[kProgram]);
  return 127;
}
