#include "cli/listing.h"

#include "base/json.h"
#include "base/text.h"

namespace blastcell::cli {

Expected<int> PrintList(Session& session, const std::string& target, Row heading,
                        const std::function<Row(const Json& item)>& row) {
  const Json items = TRY(TRY(session.Api(client::Need::kAnyServer))->Get(target));
  if (session.json()) return PrintResult(session, items, "");
  std::vector<Row> rows{std::move(heading)};
  for (const Json& item : items) rows.push_back(row(item));
  PrintTable(rows);
  return kExitOk;
}

Expected<int> PrintResult(Session& session, const Json& document, const std::string& line) {
  if (session.json()) {
    PrintJson(document);
  } else if (!line.empty()) {
    Print(Printable(line, true) + "\n");
  }
  return kExitOk;
}

void AddForEach(Command& parent, const std::string& name, const std::string& help,
                const std::string& method, const std::string& collection,
                const std::string& suffix) {
  Command& command = parent.Add(name, help);
  auto& ids = command.Keep<std::vector<std::string>>();
  command.Option("ID", ids, "Which").Required();
  command.Run([=, &ids](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    Json result{{"done", Json::array()}, {"errors", Json::object()}};
    int worst = kExitOk;
    for (const std::string& id : ids) {
      const std::string target = Cat(collection, "/", http::Escape(id.empty() ? " " : id), suffix);
      const auto reply =
          api.Call(method, target, Json(), method == "POST" ? Progress(Say) : Progress());
      if (reply) {
        result["done"].push_back(id);
        continue;
      }
      if (ids.size() == 1) return Failure(reply.error());
      result["errors"][id] = reply.error().message;
      Say("blastcell: " + reply.error().message);
      worst = std::max(worst, ExitStatusOf(reply.error()));
    }
    if (session.json()) PrintJson(result);
    return worst;
  });
}

std::string ShortTime(const Json& object, std::string_view key) {
  const std::string time = Text(object, key);
  return time.empty() ? "" : time.substr(0, 19) + "Z";
}

void AddChown(Command& group, const std::string& path) {
  Command& command = group.Add("chown", "Give them to another API key");
  auto& owner = command.Keep<std::string>();
  auto& ids = command.Keep<std::vector<std::string>>();
  command.Option("KEY", owner, "The key's name").Required();
  command.Option("ID", ids, "One or more").Required();
  command.Run([&owner, &ids, path](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    for (const std::string& id : ids) {
      TRY(api.Call("PUT", Cat(path, "/", http::Escape(id), "/owner"), {{"owner", owner}}, {}));
    }
    return PrintResult(session, {{"owner", owner}, {"ids", ids}}, "");
  });
}

}  // namespace blastcell::cli
