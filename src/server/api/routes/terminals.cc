// Commands with live input, over WebSocket: on a terminal, or on pipes.
#include <algorithm>
#include <csignal>
#include <thread>

#include "base/json.h"
#include "server/api/call_audit.h"
#include "server/api/commands.h"
#include "server/api/sandboxes.h"
#include "server/api/schema.h"
#include "server/api/server.h"
#include "server/api/terminal_filter.h"
#include "server/http/faults.h"

namespace blastcell::api {
namespace {

uint16_t Dimension(int64_t value) { return std::clamp<int64_t>(value, 1, 10'000); }

// Hands the caller's messages to the command, until the caller leaves.
void Feed(http::WebSocket& socket, sandbox::Stream& stream) {
  while (const auto message = socket.Read()) {
    if (!message->text) {
      (void)stream.Write(message->bytes);
      continue;
    }
    const Json control = ParseJson(message->bytes).value_or(Json());
    if (control.contains("stdin")) (void)stream.Write(Text(control, "stdin"));
    if (Flag(control, "eof")) (void)stream.CloseWrite();
    if (const Json& size = Member(control, "resize"); size.is_object()) {
      (void)stream.Resize(Dimension(Integer(size, "rows", 24)),
                          Dimension(Integer(size, "cols", 80)));
    }
  }
}

void SayGoodbye(http::WebSocket& socket, const Expected<sandbox::Ending>& ending) {
  Json last;
  if (ending) {
    last = EndingJson(*ending);
    last["exit"] = sandbox::ExitStatus(*ending);
  } else {
    last = {{"error", ending.error().message}, {"code", http::CodeOf(ending.error().fault)}};
  }
  (void)socket.Send({true, Dump(last)});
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

Status Terminal(Services& services, Call& call, sandbox::Sandbox& box) {
  const Json request{
      {"cmd", call.Query("cmd", "command -v bash >/dev/null && exec bash -l; exec sh -l")},
      {"user", call.Query("user", "root")},
      {"env", {{"TERM", call.Query("term", "xterm-256color")}}}};
  sandbox::Command command = TRY(CommandOf(call, request));
  command.with_input = true;
  command.rows = Dimension(call.QueryInteger("rows", 24));
  command.columns = Dimension(call.QueryInteger("cols", 80));
  http::WebSocket socket = TRY(call.AcceptWebSocket());
  AuditCommand(services.server.audit(), call);
  auto running = RunningCommand::Start(box, std::move(command));
  TerminalFilter filter;
  const auto frame = [&, filtered = call.QueryFlag("filter")](bool, std::string_view bytes) {
    return filtered ? filter.Feed(bytes) : std::string(bytes);
  };
  if (running) {
    Converse(call, socket, *running, frame, [] {});
  } else {
    SayGoodbye(socket, Failure(running.error()));
  }
  return {};
}

Expected<RunningCommand> StartRequested(Services& services, Call& call, http::WebSocket& socket,
                                        sandbox::Sandbox& box) {
  static const Json schema = ParseSchema(Cat(R"({"additionalProperties": false, "properties": {)",
                                             kCommandMembers, R"(, "with_input": "boolean"}})"));
  const auto first = socket.Read();
  if (!first || !first->text) return Fail(Fault::kBadInput, "the first message is the command");
  const Json request = TRY(ParseJson(first->bytes));
  TRY(Validate(request, schema, Json(), "command"));
  sandbox::Command command = TRY(CommandOf(call, request));
  command.with_input = Flag(request, "with_input");
  AuditCommand(services.server.audit(), call);
  return RunningCommand::Start(box, std::move(command));
}

Status Pipes(Services& services, Call& call, sandbox::Sandbox& box) {
  http::WebSocket socket = TRY(call.AcceptWebSocket());
  const auto tidy = [&] {
    if (call.QueryFlag("delete")) (void)services.lab.Delete(box.id());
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
  for (const char* path : {"/v1/sandboxes/{id}/exec/pty", "/v1/sandboxes/{id}/ssh"}) {
    router.Add(
        {.method = "GET",
         .path = path,
         .role = Role::kSubmit,
         .summary = "A shell, or `cmd`, on a terminal; `filter` drops unsafe escape sequences",
         .query = R"({"properties": {"rows": "integer", "cols": "integer", "cmd": "string",
                  "user": "string", "term": "string", "filter": "boolean"}})",
         .status = 101},
        Terminal);
  }
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/exec/ws",
              .role = Role::kSubmit,
              .summary = "A command on pipes; with `delete`, the sandbox ends with the connection",
              .query = R"({"properties": {"delete": "boolean"}})",
              .status = 101},
             Pipes);
}

}  // namespace blastcell::api
