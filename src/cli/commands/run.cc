#include "base/json.h"
#include "cli/flags.h"
#include "cli/guest_command.h"

namespace blastcell::cli {
namespace {

constexpr double kSecondsToSpare = 120;

struct Flags {
  std::string template_name = "base";
  std::string clock = "now";
  GuestFlags guest;
  ExecFlags exec{.timeout = 600};
};

Expected<int> Run(Session& session, const Flags& flags) {
  const Json command = TRY(flags.exec.Request());
  Json request{{"template", flags.template_name},
               {"clock", flags.clock},
               {"ttl_seconds", flags.exec.timeout + kSecondsToSpare},
               {"idle_ttl_seconds", kSecondsToSpare},
               {"require_kvm", flags.guest.require_kvm},
               {"metadata", {{"purpose", "run"}}}};
  TRY(flags.guest.AddNetworkTo(request));
  const Json box = TRY(TRY(session.Api())->Post("/v1/sandboxes", request, Say));
  session.NoteIsolation();
  return RunInGuest(session, Text(box, "id"), command, /*delete_sandbox=*/true);
}

}  // namespace

void AddRunCommand(Command& root) {
  Command& command = root.Add("run", "Run one command in a fresh sandbox");
  auto& flags = command.Keep<Flags>();
  command.Option("--template", flags.template_name, "The template (default: base)").Shown("T");
  flags.exec.Declare(command);
  command.Option("--clock", flags.clock, "The guest's date (default: now)").Shown("now|baked|DATE");
  flags.guest.Declare(command);
  command.Run([&flags](Session& session) { return Run(session, flags); });
}

}  // namespace blastcell::cli
