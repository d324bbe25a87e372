#include "jobs/detonate/lab_script.h"

#include "engine/templates/shell.h"

namespace blastcell::detonate {

Expected<std::optional<std::string>> RunLabScript(const jobs::Context& context,
                                                  sandbox::Sandbox& guest,
                                                  sandbox::Command command) {
  using Kind = sandbox::Stream::Event::Kind;
  constexpr size_t kMaxOutputBytes = 16 << 20;
  command.timeout_ms = kTimeForLabScript.count();
  sandbox::Stream stream = TRY(sandbox::StartCommand(guest, command));
  const Deadline deadline = After(kTimeForLabScript + sandbox::kAgentPatience);
  std::string out;
  std::string err;
  while (context.request() == model::Request::kNone) {
    if (Now() > deadline) return Fail(Fault::kGuestLost, "its guest stopped answering");
    const auto event = stream.Read(After(250ms));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event) return Failure(event.error());
    if (event->kind == Kind::kEnd) {
      const int status = sandbox::ExitStatus(event->ending);
      if (status == 0) return out;
      return Fail(Fault::kLab, "the lab's script ended with status ", status, ": ",
                  templates::LastWords(err));
    }
    std::string& kept = event->kind == Kind::kOut ? out : err;
    kept.append(event->bytes, 0, kMaxOutputBytes - kept.size());
  }
  if (context.request() == model::Request::kFinish) return std::nullopt;
  return Fail(Fault::kCancelled, "the job was cancelled");
}

}  // namespace blastcell::detonate
