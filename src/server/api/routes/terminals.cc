// Commands with live input, over WebSocket: on a terminal, or on pipes.
#include <algorithm>
#include <csignal>
#include <thread>

#include "model/fault_code.h"
#include "server/api/call_audit.h"
#include "server/api/commands.h"
#include "server/api/server.h"
#include "server/api/services.h"
#include "server/api/terminal_filter.h"
#include "server/api/terminal_sessions.h"

namespace blastcell::api {
namespace {

uint16_t Dimension(int64_t value) { return std::clamp<int64_t>(value, 1, 10'000); }

// Hands the caller's messages to the command, until the caller leaves. Input that the command has
// not taken within `patience` is dropped.
void Feed(http::WebSocket& socket, sandbox::Stream& stream,
          std::optional<Millis> patience = std::nullopt) {
  const auto write = [&](std::string_view bytes) {
    (void)stream.Write(bytes, patience ? After(*patience) : kNever);
  };
  while (const auto message = socket.Read()) {
    if (!message->text) {
      write(message->bytes);
      continue;
    }
    const auto control =
        codec::Decode<CommandControl>(message->bytes, "message", codec::Unknown::kSkip);
    if (!control) continue;
    if (control->stdin_) write(*control->stdin_);
    if (control->eof.value_or(false)) (void)stream.CloseWrite();
    if (const auto& size = control->resize) {
      (void)stream.Resize(Dimension(size->rows), Dimension(size->cols));
    }
  }
}

LastMessage LastMessageOf(const Expected<sandbox::Ending>& ending) {
  if (ending) return CommandExit{EndOf(*ending), sandbox::ExitStatus(*ending)};
  return Refusal{ending.error().message, std::string(model::CodeOf(ending.error().fault))};
}

void SayGoodbye(http::WebSocket& socket, const Expected<sandbox::Ending>& ending) {
  (void)socket.Send({true, codec::Encode(LastMessageOf(ending))});
  socket.Close();
}

// Makes a binary message of a command's output.
using Framing = std::function<std::string(bool is_error, std::string_view bytes)>;

std::string Tagged(bool is_error, std::string_view bytes) {
  return Cat(is_error ? "\2" : "\1", bytes);
}

// `before_goodbye` runs once the command is over.
void Converse(Call& call, http::WebSocket& socket, RunningCommand& command, const Framing& frame,
              const std::function<void()>& before_goodbye) {
  std::atomic<bool> over = false;
  const std::jthread feeder([&] {
    Feed(socket, command.stream);
    if (!over) (void)command.stream.Signal(SIGKILL);
  });
  const auto ending = command.Relay(call, [&](bool is_error, std::string_view bytes) {
    return socket.Send({false, frame(is_error, bytes)});
  });
  over = true;
  before_goodbye();
  SayGoodbye(socket, ending);
}

// Unlike Converse, it leaves the command running when the caller goes.
void Attend(Call& call, http::WebSocket& socket, TerminalSession& session, const Framing& frame) {
  std::atomic<bool> left = false;
  const std::jthread feeder([&] {
    Feed(socket, session.stream(), 30s);
    left = true;
  });
  for (uint64_t from = 0; !left && !call.Abandoned();) {
    TerminalSession::Output output = session.Read(from, After(250ms));
    if (output.skipped) output.bytes.insert(0, "\r\nblastcell: earlier output is left out\r\n");
    if (!output.bytes.empty() && !socket.Send({false, frame(false, output.bytes)})) break;
    if (output.ending) return SayGoodbye(socket, *output.ending);
  }
  socket.Close();
}

Status OpenTerminal(Services& services, Call& call, sandbox::Sandbox& box,
                    const Query<TerminalQuery>& query, TerminalSessions& sessions) {
  const CommandRequest request{
      .cmd = query->cmd.value_or("command -v bash >/dev/null && exec bash -l; exec sh -l"),
      .env = {{"TERM", query->term}},
      .user = query->user};
  sandbox::Command command = TRY(CommandOf(call, request));
  command.with_input = true;
  command.rows = Dimension(query->rows);
  command.columns = Dimension(query->cols);
  http::WebSocket socket = TRY(call.AcceptWebSocket());
  AuditCommand(services.server.audit(), call);
  TerminalFilter filter;
  const auto frame = [&](bool, std::string_view bytes) {
    return query->filter ? filter.Feed(bytes) : std::string(bytes);
  };
  if (query->session) {
    const auto session = sessions.Open(box, call.caller(), *query->session, std::move(command));
    if (session) {
      (void)(*session)->stream().Resize(Dimension(query->rows), Dimension(query->cols));
      Attend(call, socket, **session, frame);
    } else {
      SayGoodbye(socket, Failure(session.error()));
    }
  } else if (auto running = RunningCommand::Start(box, std::move(command))) {
    Converse(call, socket, *running, frame, [] {});
  } else {
    SayGoodbye(socket, Failure(running.error()));
  }
  return {};
}

Expected<RunningCommand> StartRequested(Services& services, Call& call, http::WebSocket& socket,
                                        sandbox::Sandbox& box) {
  const auto first = socket.Read();
  if (!first || !first->text) return Fail(Fault::kBadInput, "the first message is the command");
  const auto request = TRY(codec::Decode<PipesRequest>(first->bytes, "command"));
  sandbox::Command command = TRY(CommandOf(call, request));
  command.with_input = request.with_input;
  AuditCommand(services.server.audit(), call);
  return RunningCommand::Start(box, std::move(command));
}

Status OpenPipes(Services& services, Call& call, sandbox::Sandbox& box, Query<PipesQuery> query) {
  http::WebSocket socket = TRY(call.AcceptWebSocket());
  const auto tidy = [&] {
    if (query->delete_) (void)services.lab.Delete(box.id());
  };
  auto running = StartRequested(services, call, socket, box);
  if (running) {
    Converse(call, socket, *running, Tagged, tidy);
  } else {
    tidy();
    SayGoodbye(socket, Failure(running.error()));
  }
  return {};
}

}  // namespace

void AddTerminalsRoutes(Router& router) {
  const auto sessions = std::make_shared<TerminalSessions>();
  for (const char* path : {"/v1/sandboxes/{id}/exec/pty", "/v1/sandboxes/{id}/ssh"}) {
    router.Add(
        {.method = "GET",
         .path = path,
         .role = Role::kSubmit,
         .summary = "A shell, or `cmd`, on a terminal; `filter` drops unsafe escape sequences",
         .status = 101,
         .receives = {&codec::TypeOf<CommandControl>},
         .sends = {&codec::TypeOf<LastMessage>}},
        [sessions](Services& services, Call& call, sandbox::Sandbox& box,
                   Query<TerminalQuery> query) {
          return OpenTerminal(services, call, box, query, *sessions);
        });
  }
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/exec/ws",
              .role = Role::kSubmit,
              .summary = "A command on pipes; with `delete`, the sandbox ends with the connection",
              .status = 101,
              .receives = {&codec::TypeOf<PipesRequest>, &codec::TypeOf<CommandControl>},
              .sends = {&codec::TypeOf<LastMessage>}},
             OpenPipes);
}

}  // namespace blastcell::api
