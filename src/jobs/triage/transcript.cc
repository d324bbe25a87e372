#include "jobs/triage/transcript.h"

#include <fmt/core.h>

#include <csignal>

#include "base/text.h"
#include "engine/templates/shell.h"

namespace blastcell::triage {
namespace {

constexpr Millis kTimeToDie = 10s;  // A killed process may be stuck in the kernel.

void KeepTail(std::string& kept, std::string_view more, size_t cap) {
  kept += more;
  if (kept.size() > cap) kept.erase(0, kept.size() - cap);
}

void AddToLog(std::string& log, double seconds, std::string_view stream, std::string_view bytes) {
  if (log.size() >= Transcript::kCap) return;
  if (bytes.ends_with('\n')) bytes.remove_suffix(1);
  for (const std::string& line : Split(bytes, '\n')) {
    log += fmt::format("[{:9.3f}] {} {}\n", seconds, stream, Printable(line, true));
    if (log.size() < Transcript::kCap) continue;
    log += "[further output was cut]\n";
    return;
  }
}

}  // namespace

CommandEnd EndOf(const Transcript& transcript) {
  using Kind = sandbox::Ending::Kind;
  const sandbox::Ending& ending = transcript.ending;
  return {.status = sandbox::ExitStatus(ending),
          .signal = ending.kind == Kind::kSignaled ? std::optional(ending.code) : std::nullopt,
          .timed_out = ending.kind == Kind::kTimedOut,
          .last_words = templates::LastWords(transcript.errors + ending.reason)};
}

Status Transcribe(sandbox::Sandbox& guest, sandbox::Command command, std::string_view wanted,
                  sandbox::LagMonitor& monitor, const std::function<Status()>& check,
                  Transcript& transcript) {
  using Kind = sandbox::Stream::Event::Kind;
  const Deadline start = Now();
  const Millis timeout(std::exchange(command.timeout_ms, 0));
  const Millis lost_before = monitor.Lost();
  Deadline killed = kNever;
  transcript.log = Cat("[began ", FormatTime(WallMillis()), "]\n");
  sandbox::Stream stream = TRY(sandbox::StartCommand(guest, command));
  std::string seams[2];  // The end of each stream, where `wanted` may have begun.
  while (true) {
    const Millis lost = monitor.Lost() - lost_before;
    if (killed == kNever && Now() - start - lost >= timeout) {
      killed = Now();
      (void)stream.Signal(SIGKILL);  // A lost guest shows in the next read.
    }
    if (killed == kNever && Now() - start > kMaxStretch * timeout) {
      return Fail(Fault::kBusy, model::FellBehind(Cat("a command waited for the host during ",
                                                      model::InSeconds(lost))));
    }
    if (killed != kNever && Now() - killed > kTimeToDie) {
      transcript.ending.kind = sandbox::Ending::Kind::kTimedOut;
      return {};
    }
    TRY(check());
    const auto event = stream.Read(After(250ms));
    transcript.ending.duration_ms = static_cast<uint64_t>(MillisSince(start));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event) return Failure(event.error());
    if (event->kind == Kind::kEnd) {
      transcript.ending = event->ending;
      if (killed != kNever && event->ending.kind == sandbox::Ending::Kind::kSignaled) {
        transcript.ending.kind = sandbox::Ending::Kind::kTimedOut;
      }
      return {};
    }
    const bool error = event->kind == Kind::kErr;
    std::string& seam = seams[error ? 1 : 0];
    seam += event->bytes;
    transcript.saw = transcript.saw || seam.find(wanted) != std::string::npos;
    KeepTail(seam, "", wanted.size());
    KeepTail(transcript.output, event->bytes, Transcript::kCap);
    if (error) KeepTail(transcript.errors, event->bytes, Transcript::kCap);
    AddToLog(transcript.log, MillisSince(start) / 1000, error ? "err" : "out", event->bytes);
  }
}

}  // namespace blastcell::triage
