#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/listing.h"
#include "server/client/messages/keys.h"

namespace blastcell::cli {
namespace {

void OpenInBrowser(const std::string& url) {
  if (Environment("DISPLAY").empty() && Environment("WAYLAND_DISPLAY").empty()) return;
  if (auto browser = Process::Start({.argv = {"xdg-open", url}})) browser->Detach();
}

// A remote server is reached as we reach it, whatever it calls itself.
std::string LinkOf(const api::ConsoleLink& link, const std::string& path) {
  std::string base = Environment("BLASTCELL_API", link.server);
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
    const auto show = [&](const client::Received& event) -> Status {
      if (!event.Is(api::kLinkEvent)) return {};
      const api::ConsoleLink link = TRY(event.As(api::kLinkEvent));
      const std::string url = LinkOf(link, link.path);
      Print((session.json() ? codec::Encode(OneMember("url", url)) : url) + "\n");
      Say("this link signs in one browser; Ctrl-C when you are done");
      if (!print_only)
        OpenInBrowser(LinkOf(link, link.own_path.empty() ? link.path : link.own_path));
      return {};
    };
    TRY(TRY(session.Api())->Events("POST", "/v1/console/links", show));
    return kExitOk;
  });
}

}  // namespace blastcell::cli
