#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "guest/firmware/device/channel.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

constexpr Millis kPause = 500ms;  // A raw answer is over after so much silence.
constexpr Millis kAftermath = 2s;

// Until nothing but this process wants the processor: a crash may come after the answer.
void AwaitCalm(const Step& step, Millis patience) {
  for (const Deadline limit = After(patience); Now() < limit;) {
    usleep(step.hasty ? 500 : 20000);
    if (ReadFile("/proc/loadavg").value_or("").find(" 1/") != std::string::npos) return;
  }
}

void ParseHttp(Answer& answer) {
  if (!answer.body.starts_with("HTTP/")) return;
  answer.status =
      static_cast<int>(ParseInteger(answer.body.substr(answer.body.find(' ') + 1, 3)).value_or(-1));
  const size_t end = std::min(answer.body.find("\n\r\n"), answer.body.find("\n\n"));
  answer.head = answer.body.substr(0, end);
  answer.body.erase(0, end == std::string::npos ? end : answer.body.find('\n', end + 1) + 1);
}

// Some servers keep the connection open whatever the request says.
bool IsWholeHttp(const std::string& bytes) {
  const size_t end = bytes.find("\r\n\r\n");
  const size_t length = Lower(bytes.substr(0, end)).find("\ncontent-length:");
  if (end == std::string::npos || length == std::string::npos) return false;
  return bytes.size() - end - 4 >= std::strtoul(bytes.c_str() + length + 16, nullptr, 10);
}

Answer Exchange(const Step& step) {
  Deadline deadline = After(Millis(step.timeout_ms));
  auto channel = Channel::Open(step, deadline);
  if (!channel) {
    const bool refused = channel.error().fault == Fault::kConflict;
    return {refused ? Answer::Kind::kRefused : Answer::Kind::kUnreachable};
  }
  if (step.kind == Step::Kind::kConnect) return {Answer::Kind::kAnswered};
  if (const Status secure = step.tls ? channel->StartTls(deadline) : Status(); !secure) {
    const bool late = secure.error().fault == Fault::kTimeout;
    return {late ? Answer::Kind::kSilent : Answer::Kind::kClosed};
  }
  // A server may answer, and hang up, before it has read everything.
  (void)channel->Write(step.payload, deadline);
  Answer answer = {.kind = Answer::Kind::kClosed, .tls = step.tls};
  if (step.hasty && step.kind != Step::Kind::kHttp) {
    AwaitCalm(step, Millis(step.timeout_ms));
    deadline = After(1ms);
  }
  static char buffer[1 << 16];
  while (answer.body.size() < kMaxBodyBytes) {
    const auto size = channel->Read(buffer, deadline);
    if (!size && size.error().fault == Fault::kTimeout) answer.kind = Answer::Kind::kSilent;
    if (!size || *size == 0) break;
    answer.body.append(buffer, *size);
    if (step.kind == Step::Kind::kUdp || IsWholeHttp(answer.body)) break;
    if (step.kind == Step::Kind::kTcp) deadline = std::min(deadline, After(kPause));
  }
  if (!answer.body.empty()) answer.kind = Answer::Kind::kAnswered;
  if (step.kind == Step::Kind::kHttp) ParseHttp(answer);
  return answer;
}

Expected<Answer> Run(const Step& step) {
  const Fd output = TRY(MemoryFile(""));
  const pid_t shell = TRY(SpawnInside(
      [&] {
        Become({"/bin/sh", "-c", step.payload});
      },
      output.get()));
  const Fd ended(static_cast<int>(syscall(SYS_pidfd_open, shell, 0)));
  Answer answer = {Answer::Kind::kSilent};
  if (Await(ended.get(), POLLIN, After(Millis(step.timeout_ms)))) {
    int status = 0;
    waitpid(shell, &status, 0);
    answer = {Answer::Kind::kAnswered, ShellStatus(status)};
  }
  answer.body.resize(std::min<size_t>(lseek(output.get(), 0, SEEK_END), kMaxBodyBytes));
  TRY(ReadAt(output.get(), answer.body, 0));
  return answer;
}

// Reading a table costs a good part of a case's time.
bool IsListening(const Step& step) {
  const auto has_it = [&](const char* table) {
    return std::ranges::count(Listeners(false, {table}), step.port, &Listener::port) != 0;
  };
  return has_it("tcp") || has_it("tcp6");
}

}  // namespace

Expected<Answer> Perform(const Step& step) {
  for (const auto& [key, value] : step.nvram) TRY(WriteFile(kRoot + NvramFile(key), value, 0666));
  CrashLog log(true);
  const bool is_command = step.kind == Step::Kind::kCommand;
  const Deadline start = Now();
  Answer answer = is_command ? TRY(Run(step)) : Exchange(step);
  if (!step.watch) return answer;
  // A device that was slow to answer is slow to crash, too.
  const auto took = std::chrono::duration_cast<Millis>(Now() - start);
  AwaitCalm(step, kAftermath + std::min(4 * took, Millis(step.timeout_ms)));
  answer.crashes = log.Read();
  answer.alive = Alive();
  answer.stopped_listening = !is_command && answer.kind > Answer::Kind::kRefused &&
                             step.kind != Step::Kind::kUdp && !IsListening(step);
  answer.file_exists = !step.file.empty() && OpenInside(step.file, O_PATH);
  return answer;
}

}  // namespace blastcell::device
