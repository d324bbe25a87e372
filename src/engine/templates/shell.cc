#include "engine/templates/shell.h"

#include <fcntl.h>

#include "base/text.h"
#include "engine/templates/inputs.h"

namespace blastcell::templates {
namespace {

constexpr size_t kKeptOutput = 64 << 10;
constexpr int kShownLines = 200;

void KeepTail(std::string& kept, std::string_view more) {
  kept += more;
  if (kept.size() > kKeptOutput) kept.erase(0, kept.size() - kKeptOutput);
}

// A stream knows only that the guest is gone. The sandbox has its last words.
Error Explained(const sandbox::Sandbox& guest, Error error) {
  const std::string failure = error.fault == Fault::kGuestLost ? guest.Describe().failure : "";
  if (!failure.empty()) error.message = failure;
  return error;
}

Status PutLocalFile(sandbox::Sandbox& guest, const Path& source, const std::string& target,
                    const std::string& owner) {
  const Fd file = TRY(OpenFile(source, O_RDONLY));
  const sandbox::NewFile made{target, IsExecutable(source) ? 0755U : 0644U, owner};
  TRY(sandbox::PutFile(guest, made, SourceFrom(file.get())));
  return {};
}

}  // namespace

std::string LastWords(std::string_view output) {
  output = Trim(output);
  if (output.size() > 800) {
    output.remove_prefix(output.size() - 800);
    output.remove_prefix(output.find('\n') + 1);
  }
  return Printable(output, true);
}

Expected<std::string> RunLine(sandbox::Sandbox& guest, const Line& line, Millis timeout,
                              const Watcher& watcher, const std::vector<std::string>& env) {
  sandbox::Command command = sandbox::Shell("set -e; " + line.text, timeout);
  command.env = env;
  command.cwd = "/";
  sandbox::Stream stream = TRY(sandbox::StartCommand(guest, std::move(command)));
  const Deadline deadline = After(timeout + sandbox::kAgentPatience);
  std::string out, all, unshown;
  for (int shown = 0;;) {
    if (watcher.cancelled()) return Fail(Fault::kCancelled, "the build was cancelled");
    if (Now() > deadline) return Fail(Fault::kGuestLost, line.where, ": the guest hangs");
    const auto event = stream.Read(After(250ms));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event) return Within(line.where, Explained(guest, event.error()));
    if (event->kind == sandbox::Stream::Event::Kind::kEnd) {
      const sandbox::Ending& ending = event->ending;
      if (ending.kind == sandbox::Ending::Kind::kTimedOut) {
        return Mistake(line.where, "still running after ", timeout / 1s, " s: ", LastWords(all));
      }
      const int status = sandbox::ExitStatus(ending);
      if (status == 0) return out;
      return Mistake(line.where, "ended with status ", status, ": ",
                     LastWords(all + ending.reason));
    }
    if (event->kind == sandbox::Stream::Event::Kind::kOut) KeepTail(out, event->bytes);
    KeepTail(all, event->bytes);
    KeepTail(unshown, event->bytes);
    for (size_t end = 0; shown < kShownLines && (end = unshown.find('\n')) != std::string::npos;) {
      watcher.progress(Cat("  ", Printable(unshown.substr(0, std::min<size_t>(end, 200)))));
      unshown.erase(0, end + 1);
      if (++shown == kShownLines) watcher.progress("  (further output is not shown)");
    }
  }
}

Status CopyIn(sandbox::Sandbox& guest, const Path& source, const std::string& target,
              const std::string& owner) {
  if (!std::filesystem::is_directory(source)) return PutLocalFile(guest, source, target, owner);
  std::vector<std::string> names = TRY(ListTree(source));
  names.emplace_back();
  for (const std::string& name : names) {
    const Path inside = Path(target) / name;
    if (!std::filesystem::is_directory(source / name)) {
      TRY(PutLocalFile(guest, source / name, inside, owner));
    } else if (std::filesystem::is_empty(source / name)) {
      // The guest may have no mkdir, but the agent creates the folders of a file.
      TRY(sandbox::PutFile(guest, {inside / ".empty", 0600, owner}, SourceFrom("")));
      TRY(sandbox::RemovePath(guest, inside / ".empty"));
    }
  }
  return {};
}

}  // namespace blastcell::templates
