#include <unistd.h>

#include <array>

#include "base/text.h"
#include "cli/command.h"
#include "cli/mcp/protocol.h"
#include "cli/mcp/tools.h"

namespace blastcell::cli {
namespace {

Status AnswerEachLine(const std::vector<mcp::Tool>& tools) {
  std::string pending;
  std::array<char, 16384> buffer{};
  while (const size_t count = TRY(ReadSome(STDIN_FILENO, buffer))) {
    pending.append(buffer.data(), count);
    for (size_t end = 0; (end = pending.find('\n')) != std::string::npos;
         pending.erase(0, end + 1)) {
      const std::string_view line = Trim(std::string_view(pending).substr(0, end));
      const std::string reply = line.empty() ? "" : mcp::Answer(line, tools);
      if (!reply.empty()) TRY(WriteAll(STDOUT_FILENO, reply + '\n'));
    }
    if (pending.size() > mcp::kMaxMessageBytes) {
      return Fail(Fault::kBadInput, "a message has more than ", FormatSize(mcp::kMaxMessageBytes));
    }
  }
  return {};
}

Expected<int> ServeMcp(Session& session, const std::string& folder) {
  std::error_code error;
  const Path root = std::filesystem::canonical(folder, error);
  if (error || !std::filesystem::is_directory(root, error)) {
    return Fail(Fault::kBadInput, folder, " is not a folder");
  }
  std::set<std::string> sandboxes;
  std::vector<mcp::Tool> tools = mcp::SubmittingTools(session, root);
  std::ranges::move(mcp::ReadingTools(session), std::back_inserter(tools));
  std::ranges::move(mcp::SandboxTools(session, sandboxes), std::back_inserter(tools));
  const Status served = AnswerEachLine(tools);
  // One that is left ends with its lifetime.
  for (const std::string& id : sandboxes) (void)TRY(session.Api())->Delete("/v1/sandboxes/" + id);
  TRY(served);
  return kExitOk;
}

}  // namespace

void AddMcpCommand(Command& root) {
  Command& command = root.Add("mcp", "Serve an assistant over the Model Context Protocol");
  auto& folder = command.Keep<std::string>();
  command.Option("DIR", folder, "It may submit only the files below this folder").Required();
  command.Run([&folder](Session& session) { return ServeMcp(session, folder); });
}

}  // namespace blastcell::cli
