#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

constexpr char kOutputFile[] = "/program.out";
// A line with the program's status, and later an empty one for the last of its descendants.
constexpr char kEndingFile[] = "/run/program.ending";

Fd Create(const char* path) {
  return Fd(open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
}

}  // namespace

Minder::Minder() : output_(Create(kOutputFile)), ending_(Create(kEndingFile)) {}

void Minder::Run(const std::vector<std::string>& program) const {
  const pid_t child = program.empty() ? -1 : fork();
  if (child == 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output_.get(), STDOUT_FILENO);
    dup2(output_.get(), STDERR_FILENO);
    Become(program);
  }
  int status = 0;
  for (pid_t ended = 0; (ended = wait(&status)) > 0;) {
    if (ended == child) (void)WriteAll(ending_.get(), Cat(ShellStatus(status), "\n"));
  }
  if (child > 0) (void)WriteAll(ending_.get(), "\n");
  // Cases and shells leave orphans.
  for (;; sleep(1)) {
    while (wait(nullptr) > 0) continue;
  }
}

void LookAtProgram(Survey& survey, bool closely) {
  const std::string ending = ReadFile(kEndingFile).value_or("");
  survey.program_status = static_cast<int>(ParseInteger(Trim(ending)).value_or(-1));
  survey.program_gone = ending.ends_with("\n\n");
  if (!closely) return;
  const Fd output(open(kOutputFile, O_RDONLY | O_CLOEXEC));
  survey.program_output.resize(kMaxOutputBytes + 1);
  survey.program_output.resize(ReadSome(output.get(), survey.program_output).value_or(0));
}

}  // namespace blastcell::device
