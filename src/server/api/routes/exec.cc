// Commands whose input is known beforehand: answered whole, or as events.
#include <thread>

#include "base/hash.h"
#include "base/json.h"
#include "server/api/call_audit.h"
#include "server/api/commands.h"
#include "server/api/sandboxes.h"
#include "server/api/server.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxOutputBytes = 16 << 20;

bool WantsBase64(const Call& call) { return Text(call.body(), "encoding") == "base64"; }

std::string Encode(const Call& call, std::string_view bytes) {
  return WantsBase64(call) ? Base64(bytes) : std::string(bytes);
}

// Starts the request's command, calls `started`, and relays the output.
Expected<sandbox::Ending> Run(Services& services, Call& call, sandbox::Sandbox& box,
                              const std::function<Status()>& started,
                              const OutputHandler& handler) {
  sandbox::Command command = TRY(CommandOf(call, call.body()));
  std::string input = Text(call.body(), "stdin");
  if (WantsBase64(call)) input = TRY(FromBase64(input));
  command.with_input = !input.empty();
  AuditCommand(services.server.audit(), call);
  RunningCommand running = TRY(RunningCommand::Start(box, std::move(command)));
  TRY(started());
  std::jthread feeder;
  if (!input.empty()) {
    feeder = std::jthread([&] {
      if (running.stream.Write(input)) (void)running.stream.CloseWrite();
    });
  }
  auto ending = running.Relay(call, handler);
  if (ending && ending->kind == sandbox::Ending::Kind::kNotStarted) {
    TRY(handler(true, ending->reason + "\n"));
  }
  return ending;
}

Status Exec(Services& services, Call& call, sandbox::Sandbox& box) {
  std::string output[2];
  bool cut = false;
  const auto keep = [&](bool is_error, std::string_view bytes) -> Status {
    std::string& kept = output[is_error ? 1 : 0];
    cut = cut || bytes.size() > kMaxOutputBytes - kept.size();
    kept += bytes.substr(0, kMaxOutputBytes - kept.size());
    return {};
  };
  Json reply = EndingJson(TRY(Run(
      services, call, box, [] { return Status(); }, keep)));
  reply["stdout"] = Encode(call, output[0]);
  reply["stderr"] = Encode(call, output[1]);
  reply["truncated"] = cut;
  return call.Reply(200, reply);
}

Status ExecStream(Services& services, Call& call, sandbox::Sandbox& box) {
  std::string pending[2];
  const auto flush = [&](bool is_error, bool all) -> Status {
    std::string& bytes = pending[is_error ? 1 : 0];
    const size_t count = all ? bytes.size() : WholeCharacters(bytes);
    if (count == 0) return {};
    const std::string chunk = Encode(call, bytes.substr(0, count));
    bytes.erase(0, count);
    return call.Send(is_error ? "stderr" : "stdout", {{"chunk", chunk}});
  };
  const auto send = [&](bool is_error, std::string_view bytes) {
    pending[is_error ? 1 : 0] += bytes;
    return flush(is_error, WantsBase64(call));
  };
  const auto ending = Run(
      services, call, box, [&] { return call.BeginEvents(); }, send);
  TRY(flush(false, true));
  TRY(flush(true, true));
  if (!ending) return Failure(ending.error());
  return call.Send("exit", EndingJson(*ending));
}

}  // namespace

void AddExecRoutes(Router& router) {
  const std::string body =
      Cat(R"({"additionalProperties": false, "properties": {)", kCommandMembers,
          R"(, "stdin": "string", "encoding": {"enum": ["utf-8", "base64"],
                                  "description": "Of stdin and of the output."}}})");
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/exec",
              .role = Role::kSubmit,
              .summary = "Run a command; at most 16 MiB each of stdout and stderr are kept",
              .body = body,
              .reply = R"({"required": ["stdout", "stderr", "exit_code"], "properties": {
                "stdout": "string", "stderr": "string", "exit_code": "integer",
                "ending": {"enum": ["exited", "signaled", "timed_out", "not_started"]},
                "timed_out": "boolean", "duration_ms": "integer", "truncated": "boolean"}})"},
             Exec);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/exec/stream",
              .role = Role::kSubmit,
              .summary = "Run a command: `stdout` and `stderr` events, then `exit` or `error`",
              .body = body,
              .media = "text/event-stream"},
             ExecStream);
}

}  // namespace blastcell::api
