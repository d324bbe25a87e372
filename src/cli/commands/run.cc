#include "cli/flags.h"
#include "cli/guest_command.h"

namespace blastcell::cli {
namespace {

constexpr double kSecondsToSpare = 120;

struct RunFlags {
  std::string template_name = "base";
  std::string clock = "now";
  GuestFlags guest;
  ExecFlags exec{.timeout = 600};
};

Expected<int> RunInNewSandbox(Session& session, const RunFlags& flags) {
  const api::PipesRequest command = TRY(flags.exec.Request());
  api::SandboxRequest request{.template_ = flags.template_name,
                              .ttl_seconds = flags.exec.timeout + kSecondsToSpare,
                              .idle_ttl_seconds = kSecondsToSpare,
                              .metadata = {{"purpose", "run"}},
                              .clock = flags.clock,
                              .require_kvm = flags.guest.require_kvm};
  TRY(flags.guest.AddNetworkTo(request));
  const auto box = TRY(TRY(session.Api())->Post<api::Sandbox>("/v1/sandboxes", request, Say));
  session.NoteIsolation();
  return RunInGuest(session, box.id, command, /*delete_sandbox=*/true);
}

}  // namespace

void AddRunCommand(Command& root) {
  Command& command = root.Add("run", "Run one command in a fresh sandbox");
  auto& flags = command.Keep<RunFlags>();
  command.Option("--template", flags.template_name, "The template (default: base)").Shown("T");
  flags.exec.Declare(command);
  command.Option("--clock", flags.clock, "The guest's date (default: now)").Shown("now|baked|DATE");
  flags.guest.Declare(command);
  command.Run([&flags](Session& session) { return RunInNewSandbox(session, flags); });
}

}  // namespace blastcell::cli
