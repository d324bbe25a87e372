// Commands whose input is known beforehand: answered whole, or as events.
#include <thread>

#include "base/hash.h"
#include "server/api/call_audit.h"
#include "server/api/commands.h"
#include "server/api/server.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxOutputBytes = 16 << 20;

bool WantsBase64(const ExecRequest& request) { return request.encoding == ExecRequest::kBase64; }

std::string EncodeOutput(const ExecRequest& request, std::string_view bytes) {
  return WantsBase64(request) ? Base64(bytes) : std::string(bytes);
}

// Starts the request's command, calls `started`, and relays the output.
Expected<CommandEnd> RunRequested(Services& services, Call& call, sandbox::Sandbox& box,
                                  const ExecRequest& request,
                                  const std::function<Status()>& started,
                                  const OutputHandler& handler) {
  sandbox::Command command = TRY(CommandOf(call, request));
  std::string input = request.stdin_;
  if (WantsBase64(request)) input = TRY(FromBase64(input));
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
  const CommandEnd end = EndOf(TRY(running.Relay(call, handler)));
  if (end.reason) TRY(handler(true, *end.reason + "\n"));
  return end;
}

Expected<ExecResult> Exec(Services& services, Call& call, sandbox::Sandbox& box,
                          Body<ExecRequest> body) {
  std::string output[2];
  bool cut = false;
  const auto keep = [&](bool is_error, std::string_view bytes) -> Status {
    std::string& kept = output[is_error ? 1 : 0];
    cut = cut || bytes.size() > kMaxOutputBytes - kept.size();
    kept += bytes.substr(0, kMaxOutputBytes - kept.size());
    return {};
  };
  const auto nothing = [] { return Status(); };
  const CommandEnd end = TRY(RunRequested(services, call, box, *body, nothing, keep));
  return ExecResult{end, EncodeOutput(*body, output[0]), EncodeOutput(*body, output[1]), cut};
}

Status ExecStream(Services& services, Call& call, sandbox::Sandbox& box, Body<ExecRequest> body) {
  std::string pending[2];
  const auto flush = [&](bool is_error, bool all) -> Status {
    std::string& bytes = pending[is_error ? 1 : 0];
    const size_t count = all ? bytes.size() : WholeCharacters(bytes);
    if (count == 0) return {};
    const OutputChunk chunk{EncodeOutput(*body, bytes.substr(0, count))};
    bytes.erase(0, count);
    return call.Send(is_error ? kStderrEvent : kStdoutEvent, chunk);
  };
  const auto send = [&](bool is_error, std::string_view bytes) {
    pending[is_error ? 1 : 0] += bytes;
    return flush(is_error, WantsBase64(*body));
  };
  const auto begin = [&] { return call.BeginEvents(); };
  const Expected<CommandEnd> end = RunRequested(services, call, box, *body, begin, send);
  TRY(flush(false, true));
  TRY(flush(true, true));
  if (!end) return Failure(end.error());
  return call.Send(kExitEvent, *end);
}

}  // namespace

void AddExecRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/exec",
              .role = Role::kSubmit,
              .summary = "Run a command; at most 16 MiB each of stdout and stderr are kept"},
             Exec);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/exec/stream",
              .role = Role::kSubmit,
              .summary = "Run a command: `stdout` and `stderr` events, then `exit` or `error`",
              .media = kEventStream,
              .events = {kStdoutEvent, kStderrEvent, kExitEvent}},
             ExecStream);
}

}  // namespace blastcell::api
