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

// Writes lines to a log once they are whole, and their rest when it goes out of scope.
class LineLog {
 public:
  LineLog(std::string& log, const char* stream) : log_(log), stream_(stream) {}
  LineLog(const LineLog&) = delete;
  LineLog& operator=(const LineLog&) = delete;
  ~LineLog() {
    if (!line_.empty()) Flush();
  }

  void Add(std::string_view bytes, double seconds) {
    while (!bytes.empty() && log_.size() < Transcript::kCap) {
      if (line_.empty()) seconds_ = seconds;
      const size_t end = std::min(bytes.find('\n'), bytes.size());
      line_ += bytes.substr(0, end);
      if (end < bytes.size() || line_.size() >= Transcript::kCap) Flush();
      bytes.remove_prefix(std::min(end + 1, bytes.size()));
    }
  }

 private:
  void Flush() {
    if (log_.size() >= Transcript::kCap) return;
    log_ += fmt::format("[{:9.3f}] {} {}\n", seconds_, stream_,
                        Printable(std::exchange(line_, ""), true));
    if (log_.size() >= Transcript::kCap) log_ += "[further output was cut]\n";
  }

  std::string& log_;
  const char* stream_;
  std::string line_;
  double seconds_ = 0;  // When it began.
};

}  // namespace

CommandEnd EndOf(const Transcript& transcript) {
  using Kind = sandbox::Ending::Kind;
  const sandbox::Ending& ending = transcript.ending;
  return {.status = sandbox::ExitStatus(ending),
          .signal = ending.kind == Kind::kSignaled ? std::optional(ending.code) : std::nullopt,
          .timed_out = ending.kind == Kind::kTimedOut,
          .last_words = templates::LastWords(transcript.errors + ending.reason)};
}

Status Transcribe(sandbox::Sandbox& guest, sandbox::Command command, const OnOutput& on_output,
                  sandbox::LagMonitor& monitor, const std::function<Status()>& check,
                  Transcript& transcript) {
  using Kind = sandbox::Stream::Event::Kind;
  const Deadline start = Now();
  const Millis timeout(std::exchange(command.timeout_ms, 0));
  const Millis lost_before = monitor.Lost();
  Deadline killed = kNever;
  transcript.log = Cat("[began ", FormatTime(WallMillis()), "]\n");
  sandbox::Stream stream = TRY(sandbox::StartCommand(guest, command));
  LineLog out(transcript.log, "out");
  LineLog err(transcript.log, "err");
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
    if (on_output) on_output(event->bytes, error);
    KeepTail(transcript.output, event->bytes, Transcript::kCap);
    if (error) KeepTail(transcript.errors, event->bytes, Transcript::kCap);
    (error ? err : out).Add(event->bytes, MillisSince(start) / 1000);
  }
}

}  // namespace blastcell::triage
