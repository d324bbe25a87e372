#include "server/api/commands.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxWordBytes = (128 << 10) - 1;  // Linux's MAX_ARG_STRLEN, less the NUL.
constexpr size_t kMaxCommandBytes = 512 << 10;

Status CheckWords(const sandbox::Command& command) {
  size_t total = 0;
  for (const auto& words : {command.argv, command.env, {command.user, command.cwd}}) {
    for (const std::string& word : words) {
      total += word.size() + 8;
      if (word.find('\0') != std::string::npos) {
        return Fail(Fault::kBadInput, "a command cannot hold a NUL");
      }
      if (word.size() > kMaxWordBytes || total > kMaxCommandBytes) {
        return Fail(Fault::kBadInput, "a command is at most 512 KiB, and each of its parts less ",
                    "than 128 KiB; write it to a file and run that");
      }
    }
  }
  return {};
}

Expected<sandbox::Ending> PassOutput(RunningCommand& command, const Call& call,
                                     const OutputHandler& handler) {
  using Kind = sandbox::Stream::Event::Kind;
  constexpr Millis kGrace = 30s;
  if (!command.notice.empty()) TRY(handler(true, command.notice));
  // The time for which the caller is slow to read, or the guest is paused, does not count.
  for (std::chrono::nanoseconds waited{}; !call.Abandoned();) {
    if (command.timeout > 0ms && waited > command.timeout + kGrace) {
      return Fail(Fault::kTimeout, "the guest does not answer: it has not ended the command ",
                  kGrace / 1s, " s after its timeout");
    }
    const Deadline before = Now();
    auto event = command.stream.Read(After(250ms));
    if (!event && event.error().fault != Fault::kTimeout) return Failure(event.error());
    if (event || command.box.Describe().state != sandbox::State::kPaused) waited += Now() - before;
    if (!event) continue;
    if (event->kind == Kind::kEnd) return event->ending;
    TRY(handler(event->kind == Kind::kErr, event->bytes));
  }
  return HungUp();
}

}  // namespace

Expected<sandbox::Command> CommandOf(Call& call, const CommandRequest& request) {
  const std::string script = request.cmd.value_or("");
  std::vector<std::string> argv = request.argv.value_or(std::vector<std::string>());
  if (Trim(script).empty() == argv.empty()) {
    return Fail(Fault::kBadInput, "give either 'cmd' or 'argv'");
  }
  if (request.argv_base64) {
    for (std::string& word : argv) word = TRY(FromBase64(word));
  }
  call.Note(argv.empty() ? script : Join(argv, " "));
  sandbox::Command command = sandbox::Shell(script, 0ms);
  if (!argv.empty()) command.argv = std::move(argv);
  command.timeout_ms = InMillis(request.timeout_seconds).count();
  command.user = request.user.value_or(command.user);
  command.cwd = request.cwd;
  for (const auto& [name, value] : request.env) {
    if (name.empty() || name.find('=') != std::string::npos) {
      return Fail(Fault::kBadInput, "'", Printable(name), "' cannot name a variable");
    }
    command.env.push_back(Cat(name, "=", value));
  }
  TRY(CheckWords(command));
  return command;
}

CommandEnd EndOf(const sandbox::Ending& ending) {
  using Kind = sandbox::Ending::Kind;
  CommandEnd end{.exit_code = sandbox::ExitStatus(ending),
                 .ending = ending.kind == Kind::kExited     ? CommandEnding::kExited
                           : ending.kind == Kind::kSignaled ? CommandEnding::kSignaled
                           : ending.kind == Kind::kTimedOut ? CommandEnding::kTimedOut
                                                            : CommandEnding::kNotStarted,
                 .timed_out = ending.kind == Kind::kTimedOut,
                 .duration_ms = ending.duration_ms};
  if (ending.kind == Kind::kNotStarted) end.reason = ending.reason;
  return end;
}

Expected<RunningCommand> RunningCommand::Start(sandbox::Sandbox& box, sandbox::Command command) {
  const Millis timeout(command.timeout_ms);
  const std::string earlier_boot = box.Describe().lineage.fresh_boot;
  sandbox::Stream stream = TRY(StartCommand(box, std::move(command)));
  const std::string boot = box.Describe().lineage.fresh_boot;
  std::string notice;
  if (boot != earlier_boot)
    notice = Cat("blastcell: ", Printable(sandbox::FreshBootNote(boot)), "\n");
  return RunningCommand{box, std::move(stream), timeout, std::move(notice)};
}

Expected<sandbox::Ending> RunningCommand::Relay(const Call& call, const OutputHandler& handler) {
  auto ending = PassOutput(*this, call, handler);
  if (!ending) stream.Abandon(ending.error());
  return ending;
}

size_t WholeCharacters(std::string_view bytes) {
  for (size_t back = 1; back <= std::min<size_t>(3, bytes.size()); ++back) {
    const auto byte = static_cast<unsigned char>(bytes[bytes.size() - back]);
    if ((byte & 0xc0) == 0x80) continue;
    const size_t length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    return length > back ? bytes.size() - back : bytes.size();
  }
  return bytes.size();
}

}  // namespace blastcell::api
