// Runs a firmware's root filesystem on a stand-in kernel, and looks at it from beside it. It is
// also the stand-in system's /bin/sh, and then opens the device's own shell.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/wire.h"
#include "guest/firmware/device/commands.h"
#include "guest/firmware/device/wiring.h"

namespace blastcell::device {
namespace {

template <typename Message>
Message Input() {
  const std::string bytes = ReadToEnd(STDIN_FILENO, 16 << 20).value_or("");
  return wire::Decode<Message>(bytes).value_or(Message());
}

Status Output(const auto& message) { return WriteAll(STDOUT_FILENO, wire::Encode(message)); }

Status Serve(std::string_view command) {
  if (command == "extract") return Extract(STDIN_FILENO);
  if (command == "start") return Start(Input<Plan>());
  if (command == "glance" || command == "survey") return Output(Look(command == "survey"));
  if (command == "attach") return Attach(Input<Interface>());
  if (command == "step") return Output(TRY(Perform(Input<Step>())));
  if (command == "forward") return Forward(Input<Step>());
  if (command == "configure") return Configure(Input<Interface>());
  return Fail(Fault::kBadInput, "there is no subcommand ", command);
}

Expected<int> Main(std::vector<std::string> words) {
  if (words[0] == kProgram) return Serve(words.back()).map([] { return 0; });
  words[0] = "/bin/sh";
  const pid_t shell = TRY(SpawnInside(words, -1));
  std::signal(SIGINT, SIG_IGN);
  int status = 0;
  waitpid(shell, &status, 0);
  return ShellStatus(status);
}

}  // namespace
}  // namespace blastcell::device

int main(int argc, char** argv) {
  const auto status = blastcell::device::Main({argv, argv + argc});
  if (!status) std::fprintf(stderr, "%s\n", status.error().message.c_str());
  return status.value_or(1);
}
