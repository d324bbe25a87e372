#include <unistd.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "cli/copy.h"
#include "cli/flags.h"
#include "cli/guest_command.h"
#include "cli/listing.h"

namespace blastcell::cli {
namespace {

constexpr auto kAnyServer = client::Need::kAnyServer;

// --ttl and --meta.
struct LifeFlags {
  double ttl = 0;
  std::vector<std::string> meta;

  void Declare(Command& command, const std::string& usual_ttl) {
    command.Option("--ttl", ttl, Cat("Delete it after so long (default: ", usual_ttl, ")"))
        .Shown("S")
        .Range(1, 2'592'000);
    command.Option("--meta", meta, "Metadata; repeatable").Shown("K=V");
  }

  [[nodiscard]] Expected<Json> Request() const {
    Json request;
    request["metadata"] = TRY(ParsePairs(meta, "--meta"));
    if (ttl > 0) request["ttl_seconds"] = ttl;
    return request;
  }
};

std::string& DeclareId(Command& command) {
  auto& id = command.Keep<std::string>();
  command.Option("ID", id, "The sandbox").Required();
  return id;
}

void AddCreate(Command& command) {
  struct Flags {
    std::string template_name;
    std::string snapshot;
    std::string worker;
    std::string clock = "now";
    double idle = 0;
    bool fresh_boot = false;
    LifeFlags life;
    GuestFlags guest;
  };
  auto& flags = command.Keep<Flags>();
  command.Option("--template", flags.template_name, "The template (default: base)").Shown("T");
  command.Option("--snapshot", flags.snapshot, "Restore this snapshot instead").Shown("ID");
  command.Option("--fresh-boot", flags.fresh_boot, "Boot its disk, and leave its memory behind");
  command.Option("--worker", flags.worker, "In a cluster: on this worker").Shown("NAME");
  flags.life.Declare(command, "300");
  command.Option("--idle", flags.idle, "Delete it after so long without a call")
      .Shown("S")
      .Range(0, 2'592'000);
  command.Option("--clock", flags.clock, "The guest's date (default: now)").Shown("now|baked|DATE");
  flags.guest.Declare(command);
  command.Run([&flags](Session& session) -> Expected<int> {
    if (!flags.template_name.empty() && !flags.snapshot.empty()) {
      return Fail(Fault::kBadInput, "give --template or --snapshot, not both");
    }
    Json request = TRY(flags.life.Request());
    request.update({{"from_snapshot", flags.snapshot},
                    {"idle_ttl_seconds", flags.idle},
                    {"clock", flags.clock},
                    {"require_kvm", flags.guest.require_kvm}});
    if (flags.fresh_boot) request["fresh_boot"] = true;
    if (!flags.worker.empty()) request["worker"] = flags.worker;
    if (!flags.template_name.empty()) request["template"] = flags.template_name;
    TRY(flags.guest.AddNetworkTo(request));
    const Json box = TRY(TRY(session.Api())->Post("/v1/sandboxes", request, Say));
    session.NoteIsolation();
    return PrintResult(session, box, Text(box, "id"));
  });
}

void AddExec(Command& command) {
  const std::string& id = DeclareId(command);
  auto& flags = command.Keep<ExecFlags>();
  flags.Declare(command);
  command.Run([&](Session& session) -> Expected<int> {
    const Json request = TRY(flags.Request());
    return RunInGuest(session, id, request, /*delete_sandbox=*/false);
  });
}

void AddShell(Command& command) {
  const std::string& id = DeclareId(command);
  auto& user = command.Keep<std::string>() = "root";
  command.Option("--user", user, "Whose shell (default: root)").Shown("NAME");
  command.passes_status = true;
  command.Run([&](Session& session) -> Expected<int> {
    return RunShell(*TRY(session.Api(kAnyServer)), id, user);
  });
}

void AddCopy(Command& command) {
  auto& paths = command.Keep<std::pair<std::string, std::string>>();
  command.Option("FROM", paths.first, "ID:/PATH, a local path, or -").Required();
  command.Option("TO", paths.second, "Likewise").Required();
  command.Run([&paths](Session& session) -> Expected<int> {
    const uint64_t bytes = TRY(Copy(*TRY(session.Api(kAnyServer)), paths.first, paths.second));
    if (paths.second == "-") return kExitOk;
    return PrintResult(session, {{"bytes", bytes}}, "");
  });
}

void AddFork(Command& command) {
  const std::string& id = DeclareId(command);
  auto& count = command.Keep<int64_t>() = 1;
  command.Option("--count", count, "How many (default: 1)").Shown("N").Range(1, 256);
  auto& life = command.Keep<LifeFlags>();
  life.Declare(command, "as the parent");
  command.Run([&](Session& session) -> Expected<int> {
    Json request = TRY(life.Request());
    request["count"] = count;
    const Json reply =
        TRY(TRY(session.Api(kAnyServer))->Post(SandboxPath(id) + "/fork", request, Say));
    return PrintResult(session, reply, Join(Texts(reply, "children"), "\n"));
  });
}

void AddSnapshot(Command& command) {
  const std::string& id = DeclareId(command);
  auto& life = command.Keep<LifeFlags>();
  life.Declare(command, "never");
  command.Run([&](Session& session) -> Expected<int> {
    const Json request = TRY(life.Request());
    const Json made =
        TRY(TRY(session.Api(kAnyServer))->Post(SandboxPath(id) + "/snapshots", request));
    return PrintResult(session, made, Text(made, "id"));
  });
}

void AddTtl(Command& command) {
  const std::string& id = DeclareId(command);
  auto& seconds = command.Keep<double>();
  command.Option("SECONDS", seconds, "From now").Required().Range(1, 2'592'000);
  command.Run([&](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(kAnyServer));
    const Json reply =
        TRY(api.Call("PATCH", SandboxPath(id) + "/lifecycle", {{"ttl_seconds", seconds}}, {}));
    return PrintResult(session, reply, ShortTime(reply, "expires_at"));
  });
}

std::string UidsOf(const Json& forward) {
  std::vector<std::string> uids;
  for (const Json& uid : Member(forward, "uids")) uids.push_back(Dump(uid));
  return Join(uids, ",");
}

void AddForward(Command& command) {
  struct Flags {
    int64_t port = 0;
    std::vector<std::string> accounts;
    std::vector<std::string> host_names;
  };
  const std::string& id = DeclareId(command);
  auto& flags = command.Keep<Flags>();
  command.Option("PORT", flags.port, "The guest's").Required().Range(1, 65535);
  command.Option("--account", flags.accounts, "Also admit this account of the server's host")
      .Shown("NAME");
  command.Option("--host-name", flags.host_names, "Also admit this Host in HTTP; * for any request")
      .Shown("NAME");
  command.Run([&](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(kAnyServer));
    Json request{{"port", flags.port}};
    if (!flags.accounts.empty()) request["accounts"] = flags.accounts;
    if (!flags.host_names.empty()) request["host_names"] = flags.host_names;
    const Json reply = TRY(api.Post(SandboxPath(id) + "/ports", request));
    const Json& uids = Member(reply, "uids");
    if (flags.accounts.empty() &&
        std::find(uids.begin(), uids.end(), Json(geteuid())) == uids.end()) {
      Say(Cat("note: it admits only the uids ", UidsOf(reply),
              " of the host that it listens on; name your account there with --account"));
    }
    return PrintResult(session, reply, Text(reply, "proxy_url"));
  });
}

void AddForwards(Command& command) {
  const std::string& id = DeclareId(command);
  command.Run([&id](Session& session) {
    return PrintList(session, SandboxPath(id) + "/ports?forwarded=1",
                     {"PORT", "URL", "KEY", "UIDS"}, [](const Json& forward) {
                       return Row{Cat(Integer(forward, "port")), Text(forward, "proxy_url"),
                                  Text(forward, "key"), UidsOf(forward)};
                     });
  });
}

void AddUnforward(Command& command) {
  const std::string& id = DeclareId(command);
  auto& port = command.Keep<int64_t>();
  command.Option("PORT", port, "The guest's").Required().Range(1, 65535);
  command.Run([&](Session& session) -> Expected<int> {
    TRY(TRY(session.Api(kAnyServer))->Delete(Cat(SandboxPath(id), "/ports/", port)));
    return PrintResult(session, {{"port", port}}, "");
  });
}

void AddList(Command& command) {
  auto& meta = command.Keep<std::vector<std::string>>();
  command.Option("--meta", meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Run([&meta](Session& session) {
    return PrintList(session, http::WithQuery("/v1/sandboxes", MetaQuery(meta)),
                     {"ID", "TEMPLATE", "STATUS", "EXPIRES", "METADATA"}, [](const Json& box) {
                       return Row{Text(box, "id"), Text(box, "template"), Text(box, "status"),
                                  ShortTime(box, "expires_at"),
                                  FormatPairs(Member(box, "metadata"))};
                     });
  });
}

Expected<int> Tree(Session& session) {
  return PrintList(session, "/v1/tree", {"ID", "TEMPLATE", "STATUS", "EXPIRES"},
                   [](const Json& node) {
                     return Row{std::string(2 * Integer(node, "depth"), ' ') + Text(node, "id"),
                                Text(node, "template"), Text(node, "status", "snapshot"),
                                ShortTime(node, "expires_at")};
                   });
}

}  // namespace

void AddSandboxCommand(Command& root) {
  Command& group = root.Add("sandbox", "Create and use sandboxes");
  AddCreate(group.Add("create", "Create one, and print its id"));
  AddExec(group.Add("exec", "Run a command in one"));
  AddShell(group.Add("shell", "Open an interactive shell in one"));
  AddCopy(group.Add("cp", "Copy a file or a folder in or out"));
  AddFork(group.Add("fork", "Copy a live one, and print the new ids"));
  AddSnapshot(group.Add("snapshot", "Store one as it is now, and print the snapshot's id"));
  AddList(group.Add("ls", "List them"));
  group.Add("tree", "Show which was made from which").Run(Tree);
  AddTtl(group.Add("ttl", "Set when one is deleted"));
  AddForward(group.Add("forward", "Reach a guest's port from the server's loopback"));
  AddForwards(group.Add("forwards", "List the forwarded ports of one"));
  AddUnforward(group.Add("unforward", "Close a forwarded port, and its connections"));
  const std::string all = "/v1/sandboxes";
  AddChown(group, all);
  AddForEach(group, "pause", "Stop their CPUs", "POST", all, "/pause");
  AddForEach(group, "resume", "Let paused ones run on", "POST", all, "/resume");
  AddForEach(group, "hibernate", "Store them, and free their memory", "POST", all, "/hibernate");
  AddForEach(group, "wake", "Bring back hibernated ones", "POST", all, "/wake");
  AddForEach(group, "rm", "Delete them", "DELETE", all);
}

}  // namespace blastcell::cli
