#include "base/install.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/command.h"

namespace blastcell::cli {
namespace {

void OpenInBrowser(const std::string& url) {
  if (Environment("DISPLAY").empty() && Environment("WAYLAND_DISPLAY").empty()) return;
  if (auto browser = Process::Start({.argv = {"xdg-open", url}})) browser->Detach();
}

// A remote server is reached as we reach it, whatever it calls itself.
std::string LinkOf(const Json& event, const std::string& path) {
  std::string base = Environment("BLASTCELL_API", Text(event, "server"));
  while (base.ends_with('/')) base.pop_back();
  if (base.ends_with("/v1")) base.resize(base.size() - 3);
  return Printable(base + path);
}

}  // namespace

void AddUiCommand(Command& root) {
  Command& command = root.Add("ui", "Open the web console, signed in");
  auto& print_only = command.Keep<bool>();
  command.Option("--no-browser", print_only, "Only print the link");
  command.Run([&print_only](Session& session) -> Expected<int> {
    const auto show = [&](const std::string&, const Json& event) -> Status {
      const std::string url = LinkOf(event, Text(event, "path"));
      Print((session.json() ? Dump({{"url", url}}) : url) + "\n");
      Say("this link signs in one browser; Ctrl-C when you are done");
      if (!print_only) OpenInBrowser(LinkOf(event, Text(event, "own_path", Text(event, "path"))));
      return {};
    };
    TRY(TRY(session.Api())->Events("POST", "/v1/console/links", Json(), show));
    return kExitOk;
  });
}

}  // namespace blastcell::cli
