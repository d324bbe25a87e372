#include "cli/guest_command.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "cli/flags.h"
#include "server/api/commands.h"
#include "server/api/terminal_filter.h"

namespace blastcell::cli {
namespace {

using SocketPtr = std::shared_ptr<http::WebSocket>;

constexpr size_t kMaxJsonOutput = 16 << 20;

winsize WindowSize() {
  winsize size{};
  if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0) return {24, 80};
  return size;
}

// Sends standard input, and changes of the window's size, until either side ends.
void SendInput(const SocketPtr& socket, const http::WebSocket::Message& at_end) {
  char chunk[65536];
  for (winsize known = WindowSize();;) {
    const auto count = ReadSome(STDIN_FILENO, chunk, After(200ms));
    if (const winsize size = WindowSize();
        size.ws_row != known.ws_row || size.ws_col != known.ws_col) {
      known = size;
      const api::CommandControl resize{.resize = api::TerminalSize{size.ws_row, size.ws_col}};
      (void)socket->Send({true, codec::Encode(resize)});
    }
    if (!count && count.error().fault == Fault::kTimeout) continue;
    if (count.value_or(0) == 0) break;
    if (!socket->Send({false, std::string(chunk, *count)})) return;
  }
  (void)socket->Send(at_end);
}

// Hands on binary messages, and returns the closing one.
Expected<api::CommandExit> Receive(http::WebSocket& socket, const Sink& sink) {
  while (const auto message = socket.Read()) {
    if (!message->text) {
      TRY(sink(message->bytes));
      continue;
    }
    const auto last = TRY(client::ReadReply<api::LastMessage>(message->bytes));
    if (const auto* exit = std::get_if<api::CommandExit>(&last)) return *exit;
    return Failure(client::ErrorOf(std::get<api::Refusal>(last)));
  }
  const Status read = socket.ReadStatus();
  if (!read && read.error().fault == Fault::kTimeout) return Failure(read.error());
  return Fail(Fault::kLab,
              "lost the server before the command ended: it has stopped, the "
              "connection broke, or the key was revoked");
}

// Where one of the command's two outputs goes.
class Outlet {
 public:
  Outlet(int fd, bool keep) : fd_(fd), keep_(keep), terminal_(isatty(fd) != 0) {}

  Status Write(std::string_view bytes) {
    if (keep_) {
      cut = cut || bytes.size() > kMaxJsonOutput - held.size();
      held += bytes.substr(0, kMaxJsonOutput - held.size());
      return {};
    }
    if (!terminal_) return WriteAll(fd_, bytes);
    held += bytes;
    return Show(api::WholeCharacters(held));
  }

  Status Flush() { return keep_ ? Status() : Show(held.size()); }

  std::string held;
  bool cut = false;

 private:
  Status Show(size_t count) {
    std::vector<std::string> parts = Split(held.substr(0, count), '\r');  // For progress bars.
    held.erase(0, count);
    for (std::string& part : parts) part = Printable(part, true);
    return WriteAll(fd_, Join(parts, "\r"));
  }

  int fd_;
  bool keep_;
  bool terminal_;
};

// This process's terminal while a guest's shell has it.
class LentTerminal {
 public:
  LentTerminal() : raw_(tcgetattr(STDIN_FILENO, &saved_) == 0) {
    termios raw = saved_;
    cfmakeraw(&raw);
    if (raw_) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  LentTerminal(const LentTerminal&) = delete;
  ~LentTerminal() { TakeBack(); }

  // Output that is piped is filtered too, as it often reaches a terminal in the end.
  Status Show(std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    return taken_back_ ? Status() : WriteAll(STDOUT_FILENO, filter_.Feed(bytes));
  }

  void TakeBack() {
    if (raw_) tcsetattr(STDIN_FILENO, TCSANOW, &saved_);  // First, as the output may be stuck.
    const std::lock_guard lock(mutex_);
    if (std::exchange(taken_back_, true)) return;
    (void)WriteAll(STDOUT_FILENO, filter_.Restore());
    if (raw_)
      tcflush(STDIN_FILENO, TCIFLUSH);  // What was meant for the guest is not for our shell.
  }

 private:
  termios saved_{};
  const bool raw_;
  std::mutex mutex_;
  api::TerminalFilter filter_;
  bool taken_back_ = false;
};

}  // namespace

std::string SandboxPath(const std::string& id) {
  return "/v1/sandboxes/" + http::Escape(id.empty() ? " " : id);
}

void ExecFlags::Declare(Command& command) {
  const std::string usual = timeout > 0 ? Cat(static_cast<int>(timeout)) : "none";
  command
      .Option("--timeout", timeout, Cat("Then kill it, and exit with 124 (default: ", usual, ")"))
      .Shown("S")
      .Range(0.001, 2'500'000);
  command.Option("--user", user, "Who runs it (default: root)").Shown("NAME");
  command.Option("--cwd", cwd, "Where (default: the user's home)").Shown("DIR");
  command.Option("--env", env, "Set a variable; repeatable").Shown("K=V");
  command.Option("-n,--no-stdin", no_stdin, "Leave standard input alone");
  command.Rest("CMD", argv, /*required=*/true);
  command.passes_status = true;
}

Expected<api::PipesRequest> ExecFlags::Request() const {
  api::PipesRequest request;
  request.argv_base64 = true;
  std::ranges::transform(argv, std::back_inserter(request.argv.emplace()),
                         [](const std::string& word) { return Base64(word); });
  request.timeout_seconds = timeout;
  request.cwd = cwd;
  request.with_input = !no_stdin && isatty(STDIN_FILENO) == 0;
  request.env = TRY(ParsePairs(env, "--env"));
  if (!user.empty()) request.user = user;
  return request;
}

Expected<int> RunInGuest(Session& session, const std::string& id, const api::PipesRequest& request,
                         bool delete_sandbox) {
  client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
  const std::string target =
      client::WithQuery(SandboxPath(id) + "/exec/ws", api::PipesQuery{delete_sandbox});
  const auto socket = std::make_shared<http::WebSocket>(TRY(api.OpenWebSocket(target)));
  TRY(socket->Send({true, codec::Encode(request)}));
  if (request.with_input) {
    const std::string eof = codec::Encode(api::CommandControl{.eof = true});
    std::thread(SendInput, socket, http::WebSocket::Message{true, eof}).detach();
  }
  Outlet out(STDOUT_FILENO, session.json());
  Outlet err(STDERR_FILENO, session.json());
  const api::CommandExit ending = TRY(Receive(*socket, [&](std::string_view bytes) {
    return (bytes.starts_with('\2') ? err : out).Write(bytes.substr(bytes.empty() ? 0 : 1));
  }));
  TRY(out.Flush());
  TRY(err.Flush());
  if (ending.reason) Say("blastcell: " + *ending.reason);
  if (ending.timed_out) Say("blastcell: the command timed out");
  if (session.json()) PrintJson(api::ExecResult{ending, out.held, err.held, out.cut || err.cut});
  return ending.exit_code;
}

Expected<int> RunShell(client::Client& api, const std::string& id, const std::string& user) {
  const winsize size = WindowSize();
  const std::string target = client::WithQuery(
      SandboxPath(id) + "/exec/pty", api::TerminalQuery{.rows = size.ws_row,
                                                        .cols = size.ws_col,
                                                        .user = user,
                                                        .term = Environment("TERM", "dumb")});
  const auto socket = std::make_shared<http::WebSocket>(TRY(api.OpenWebSocket(target)));
  LentTerminal terminal;
  const OnInterrupt restore([&] { terminal.TakeBack(); });
  // A terminal has no end of input, so a piped script is followed by `exit`.
  std::thread(SendInput, socket, http::WebSocket::Message{false, "\nexit\n"}).detach();
  const api::CommandExit ending =
      TRY(Receive(*socket, std::bind_front(&LentTerminal::Show, &terminal)));
  if (ending.reason) return Fail(Fault::kBadInput, *ending.reason);
  return ending.exit;
}

}  // namespace blastcell::cli
