// Runs a firmware's root filesystem on a stand-in kernel, and looks at it from beside it.
#include <unistd.h>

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
  if (command == "extract") return Extract(STDIN_FILENO, kRoot);
  if (command == "extract-board") return Extract(STDIN_FILENO, kBoardFolder);
  if (command == "start") return Start(Input<Plan>());
  if (command == "glance" || command == "survey") return Output(Look(command == "survey"));
  if (command == "attach") return Attach(Input<Interface>());
  if (command == "step") return Output(TRY(Perform(Input<Step>())));
  if (command == "words") return Output(WordsFor(Input<Listener>()));
  if (command == "hand-over") return WriteFile(kHandedOverFile, Input<Interface>().address);
  if (command == "configure") return Configure(Input<Interface>());
  return Fail(Fault::kBadInput, "there is no subcommand ", command);
}

Expected<int> Main(const std::vector<std::string>& words) {
  if (words.size() > 3 && words[1] == "exec")
    return Exec(words[2], {words.begin() + 3, words.end()});
  TRY(words.size() == 3 && words[1] == "crash" ? LogCrash(words[2]) : Serve(words.back()));
  return 0;
}

}  // namespace
}  // namespace blastcell::device

int main(int argc, char** argv) {
  const auto status = blastcell::device::Main({argv, argv + argc});
  if (!status) std::fprintf(stderr, "%s\n", status.error().message.c_str());
  return status.value_or(1);
}
