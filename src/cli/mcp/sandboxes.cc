// The tools for a guest to work in.
#include "server/client/messages/sandboxes.h"

#include "base/text.h"
#include "cli/mcp/tools.h"
#include "server/client/messages/exec.h"

namespace blastcell::cli::mcp {
namespace {

constexpr size_t kMaxSandboxes = 8;
constexpr double kLifetimeSeconds = 3600;

struct CreateArguments {
  std::string template_ = "base";

  static void Annotate(codec::Notes<CreateArguments>& notes) {
    notes(&CreateArguments::template_).Defaulted().About("By default base, which is Debian 12.");
  }
};
BOOST_DESCRIBE_STRUCT(CreateArguments, (), (template_))

struct SandboxArguments {
  std::string sandbox;
};
BOOST_DESCRIBE_STRUCT(SandboxArguments, (), (sandbox))

struct ExecArguments : SandboxArguments {
  std::string command;
  std::string stdin_;
  double timeout = 45;

  static void Annotate(codec::Notes<ExecArguments>& notes) {
    notes(&ExecArguments::command).About("For a shell.");
    notes(&ExecArguments::stdin_).Defaulted();
    notes(&ExecArguments::timeout).Defaulted().Range(1, 600).About("In seconds.");
  }
};
BOOST_DESCRIBE_STRUCT(ExecArguments, (SandboxArguments), (command, stdin_, timeout))

using Own = std::set<std::string>;

Expected<std::string> PathOfOwn(const Own& own, const std::string& id) {
  if (own.contains(id)) return "/v1/sandboxes/" + id;
  return Fail(Fault::kBadInput, "only a sandbox from create_sandbox can be used");
}

Expected<Result> Create(Session& session, Own& own, const CreateArguments& given) {
  if (own.size() >= kMaxSandboxes) {
    return Fail(Fault::kBusy, "there are ", kMaxSandboxes, " already; delete one first");
  }
  const api::SandboxRequest request{
      .template_ = given.template_, .ttl_seconds = kLifetimeSeconds, .metadata = {{"via", "mcp"}}};
  const auto box = TRY(TRY(session.Api())->Post<api::Sandbox>("/v1/sandboxes", request, Say));
  own.insert(box.id);
  return Result{Cat("Sandbox ", box.id, " is ready.")};
}

Expected<Result> Exec(Session& session, const Own& own, const ExecArguments& given) {
  const api::ExecRequest request{{.cmd = given.command, .timeout_seconds = given.timeout},
                                 given.stdin_};
  const std::string path = TRY(PathOfOwn(own, given.sandbox)) + "/exec";
  const auto ended = TRY(TRY(session.Api())->Post<api::ExecResult>(path, request));
  // Errors first, since a cut takes the end.
  const std::string errors =
      ended.stderr_.empty() ? "" : Cat("stderr:\n", ended.stderr_, "\nstdout:\n");
  return Result{
      Cat("The command ", codec::WordFor(ended.ending), ", with status ", ended.exit_code, "."),
      errors + ended.stdout_};
}

Expected<Result> Delete(Session& session, Own& own, const SandboxArguments& given) {
  const Status deleted = TRY(session.Api())->Delete(TRY(PathOfOwn(own, given.sandbox)));
  if (!deleted && deleted.error().fault != Fault::kNotFound) return Failure(deleted.error());
  own.erase(given.sandbox);
  return Result{"It is deleted."};
}

}  // namespace

std::vector<Tool> SandboxTools(Session& session, Own& own) {
  return {MakeTool<CreateArguments>(
              "create_sandbox", "Start a Linux VM with only a fake internet. It lasts an hour.",
              false, std::bind_front(Create, std::ref(session), std::ref(own))),
          MakeTool<ExecArguments>("run_in_sandbox", "Run a command in it, as root.", false,
                                  std::bind_front(Exec, std::ref(session), std::cref(own))),
          MakeTool<SandboxArguments>("delete_sandbox", "Delete it.", false,
                                     std::bind_front(Delete, std::ref(session), std::ref(own)))};
}

}  // namespace blastcell::cli::mcp
