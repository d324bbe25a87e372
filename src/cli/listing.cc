#include "cli/listing.h"

#include "base/text.h"

namespace blastcell::cli {
namespace {

struct EachDocument {
  std::vector<std::string> done;
  std::map<std::string, std::string> errors;
};
BOOST_DESCRIBE_STRUCT(EachDocument, (), (done, errors))

struct ChownDocument {
  std::string owner;
  std::vector<std::string> ids;
};
BOOST_DESCRIBE_STRUCT(ChownDocument, (), (owner, ids))

}  // namespace

Expected<int> PrintResult(Session& session, codec::View document, const std::string& line) {
  if (session.json()) {
    PrintJson(document, 2);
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
    EachDocument result;
    int worst = kExitOk;
    for (const std::string& id : ids) {
      const std::string target = Cat(collection, "/", http::Escape(id.empty() ? " " : id), suffix);
      const auto reply =
          api.Exchange(method, target, "", method == "POST" ? Progress(Say) : Progress());
      if (reply) {
        result.done.push_back(id);
        continue;
      }
      if (ids.size() == 1) return Failure(reply.error());
      result.errors[id] = reply.error().message;
      Say("blastcell: " + reply.error().message);
      worst = std::max(worst, ExitStatusOf(reply.error()));
    }
    if (session.json()) PrintJson(result);
    return worst;
  });
}

std::string ShortTime(const std::string& time) {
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
      TRY(api.Call<void>("PUT", Cat(path, "/", http::Escape(id), "/owner"),
                         api::OwnerRequest{owner}));
    }
    return PrintResult(session, ChownDocument{owner, ids}, "");
  });
}

}  // namespace blastcell::cli
