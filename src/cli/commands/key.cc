#include "base/json.h"
#include "cli/listing.h"

namespace blastcell::cli {

void AddKeyCommand(Command& root) {
  Command& group = root.Add("key", "Manage the API keys of a server that listens on TCP");

  struct Flags {
    std::string name;
    std::string role = "admin";
  };
  Command& create = group.Add("create", "Make one, and print it this once");
  auto& flags = create.Keep<Flags>();
  create.Option("NAME", flags.name, "For the audit log, and for `key rm`").Required();
  create.Option("--role", flags.role, "What it may do (default: admin)")
      .OneOf({"read", "submit", "admin"});
  create.Run([&flags](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    const Json key = TRY(api.Post("/v1/keys", {{"name", flags.name}, {"role", flags.role}}));
    return PrintResult(session, key, Text(key, "key"));
  });

  group.Add("ls", "List them").Run([](Session& session) {
    return PrintList(session, "/v1/keys", {"NAME", "ROLE", "CREATED"}, [](const Json& key) {
      return Row{Text(key, "name"), Text(key, "role"), ShortTime(key, "created_at")};
    });
  });
  AddForEach(group, "rm", "Revoke them by name, and end their calls and forwards", "DELETE",
             "/v1/keys");
}

}  // namespace blastcell::cli
