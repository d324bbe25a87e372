#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/parser.h"
#include "model/fault_code.h"

namespace blastcell::cli {

#define ENTRY(Name) void Add##Name##Command(Command& root);
#include "cli_commands.inc"
#undef ENTRY

namespace {

constexpr int kExitLabFailedInPlaceOfCommand = 125;

int Complain(const Error& error) {
  (void)WriteAll(STDERR_FILENO, Cat("blastcell: ", Printable(error.message, true), "\n"));
  return ExitStatusOf(error);
}

Expected<int> RunAction(const Command& command, Session& session) try {
  Expected<int> status = command.action(session);
  if (!status && command.on_error) command.on_error();
  if (status) TRY(OutputStatus());
  return status;
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

int Main(std::vector<std::string> words) {
  // A closed standard descriptor would be taken by the first socket.
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return kExitLabFailed;
  }
  Command root{.name = "blastcell", .help = "Run untrusted code in microVMs with a fake internet."};
#define ENTRY(Name) Add##Name##Command(root);
#include "cli_commands.inc"
#undef ENTRY

  const auto invocation = Parse(root, std::move(words));
  if (!invocation) return Complain(invocation.error());
  if (invocation->command == nullptr) {
    Print(invocation->text);
    return kExitOk;
  }
  Session session(invocation->json);
  const auto status = RunAction(*invocation->command, session);
  if (status) return *status;
  const Error& error = status.error();
  if (session.json() && !HasPrinted()) {
    PrintJson(api::Refusal{error.message, std::string(model::CodeOf(error.fault))}, -1);
  }
  const int failed = Complain(error);
  const bool passes = invocation->command->passes_status && failed == kExitLabFailed;
  return passes ? kExitLabFailedInPlaceOfCommand : failed;
}

}  // namespace
}  // namespace blastcell::cli

int main(int count, char** words) { return blastcell::cli::Main({words + 1, words + count}); }
