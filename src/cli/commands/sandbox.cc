#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/copy.h"
#include "cli/flags.h"
#include "cli/guest_command.h"
#include "cli/listing.h"
#include "server/client/messages/network.h"
#include "server/client/messages/snapshots.h"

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

  template <typename Request>
  [[nodiscard]] Expected<Request> Begin() const {
    Request request;
    request.metadata = TRY(ParsePairs(meta, "--meta"));
    if (ttl > 0) request.ttl_seconds = ttl;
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
    auto request = TRY(flags.life.Begin<api::SandboxRequest>());
    request.from_snapshot = flags.snapshot;
    request.idle_ttl_seconds = flags.idle;
    request.clock = flags.clock;
    request.require_kvm = flags.guest.require_kvm;
    request.worker = flags.worker;
    if (flags.fresh_boot) request.fresh_boot = true;
    if (!flags.template_name.empty()) request.template_ = flags.template_name;
    TRY(flags.guest.AddNetworkTo(request));
    const auto box = TRY(TRY(session.Api())->Post<api::Sandbox>("/v1/sandboxes", request, Say));
    session.NoteIsolation();
    return PrintResult(session, box, box.id);
  });
}

void AddExec(Command& command) {
  const std::string& id = DeclareId(command);
  auto& flags = command.Keep<ExecFlags>();
  flags.Declare(command);
  command.Run([&](Session& session) -> Expected<int> {
    const api::PipesRequest request = TRY(flags.Request());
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
    return PrintResult(session, OneMember("bytes", bytes), "");
  });
}

void AddFork(Command& command) {
  const std::string& id = DeclareId(command);
  auto& count = command.Keep<int64_t>() = 1;
  command.Option("--count", count, "How many (default: 1)").Shown("N").Range(1, 256);
  auto& life = command.Keep<LifeFlags>();
  life.Declare(command, "as the parent");
  command.Run([&](Session& session) -> Expected<int> {
    auto request = TRY(life.Begin<api::ForkRequest>());
    request.count = static_cast<int>(count);
    const auto reply = TRY(
        TRY(session.Api(kAnyServer))->Post<api::Forks>(SandboxPath(id) + "/fork", request, Say));
    return PrintResult(session, reply, Join(reply.children, "\n"));
  });
}

void AddSnapshot(Command& command) {
  const std::string& id = DeclareId(command);
  auto& life = command.Keep<LifeFlags>();
  life.Declare(command, "never");
  command.Run([&](Session& session) -> Expected<int> {
    const auto request = TRY(life.Begin<api::SnapshotRequest>());
    const auto made = TRY(
        TRY(session.Api(kAnyServer))->Post<api::Snapshot>(SandboxPath(id) + "/snapshots", request));
    return PrintResult(session, made, made.id);
  });
}

void AddTtl(Command& command) {
  const std::string& id = DeclareId(command);
  auto& seconds = command.Keep<double>();
  command.Option("SECONDS", seconds, "From now").Required().Range(1, 2'592'000);
  command.Run([&](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(kAnyServer));
    const auto reply = TRY(api.Call<api::Lifetime>("PATCH", SandboxPath(id) + "/lifecycle",
                                                   api::LifetimeRequest{.ttl_seconds = seconds}));
    return PrintResult(session, reply, ShortTime(reply.expires_at));
  });
}

std::string UidsOf(const api::Port& forward) {
  std::vector<std::string> uids;
  for (const uint32_t uid : forward.uids.value_or(std::vector<uint32_t>()))
    uids.push_back(Cat(uid));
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
    const api::ForwardRequest request{.port = static_cast<uint16_t>(flags.port),
                                      .accounts = flags.accounts,
                                      .host_names = flags.host_names};
    const auto reply = TRY(api.Post<api::Port>(SandboxPath(id) + "/ports", request));
    const bool admits_us = reply.uids && std::ranges::count(*reply.uids, geteuid()) > 0;
    if (flags.accounts.empty() && !admits_us) {
      Say(Cat("note: it admits only the uids ", UidsOf(reply),
              " of the host that it listens on; name your account there with --account"));
    }
    return PrintResult(session, reply, reply.proxy_url);
  });
}

Row ForwardRow(const api::Port& forward) {
  return {Cat(forward.port), forward.proxy_url, forward.key.value_or(""), UidsOf(forward)};
}

void AddForwards(Command& command) {
  const std::string& id = DeclareId(command);
  command.Run([&id](Session& session) {
    return PrintList(session, client::WithQuery(SandboxPath(id) + "/ports", api::PortQuery{true}),
                     {"PORT", "URL", "KEY", "UIDS"}, ForwardRow);
  });
}

void AddUnforward(Command& command) {
  const std::string& id = DeclareId(command);
  auto& port = command.Keep<int64_t>();
  command.Option("PORT", port, "The guest's").Required().Range(1, 65535);
  command.Run([&](Session& session) -> Expected<int> {
    TRY(TRY(session.Api(kAnyServer))->Delete(Cat(SandboxPath(id), "/ports/", port)));
    return PrintResult(session, OneMember("port", port), "");
  });
}

Row SandboxRow(const api::Sandbox& box) {
  return {box.id, box.template_, codec::WordFor(box.status), ShortTime(box.expires_at),
          FormatPairs(box.metadata)};
}

void AddSandboxList(Command& command) {
  auto& query = command.Keep<api::SandboxQuery>();
  command.Option("--meta", query.meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Run([&query](Session& session) {
    return PrintList(session, client::WithQuery("/v1/sandboxes", query),
                     {"ID", "TEMPLATE", "STATUS", "EXPIRES", "METADATA"}, SandboxRow);
  });
}

Row TreeRow(const api::TreeNode& node) {
  const auto indented = [](const auto& one) { return std::string(2 * one.depth, ' ') + one.id; };
  if (const auto* box = std::get_if<api::SandboxNode>(&node)) {
    return {indented(*box), box->template_, codec::WordFor(box->status),
            ShortTime(box->expires_at)};
  }
  const auto& snapshot = std::get<api::SnapshotNode>(node);
  return {indented(snapshot), snapshot.template_, "snapshot",
          ShortTime(snapshot.expires_at.value_or(""))};
}

Expected<int> Tree(Session& session) {
  return PrintList(session, "/v1/tree", {"ID", "TEMPLATE", "STATUS", "EXPIRES"}, TreeRow);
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
  AddSandboxList(group.Add("ls", "List them"));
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
