#include "cli/listing.h"
#include "server/client/messages/keys.h"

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
    const api::KeyRequest request{
        flags.name, codec::FromWord<api::Role>(flags.role).value_or(api::Role::kRead)};
    const auto key = TRY(api.Post<api::NewKey>("/v1/keys", request));
    return PrintResult(session, key, key.key);
  });

  group.Add("ls", "List them").Run([](Session& session) {
    return PrintList(
        session, "/v1/keys", {"NAME", "ROLE", "CREATED"}, +[](const api::KeyInfo& key) {
          return Row{key.name, codec::WordFor(key.role), ShortTime(key.created_at)};
        });
  });
  AddForEach(group, "rm", "Revoke them by name, and end their calls and forwards", "DELETE",
             "/v1/keys");
}

}  // namespace blastcell::cli
