#include "base/text.h"
#include "cli/jobs.h"
#include "cli/transfer.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"

namespace blastcell::cli {
namespace {

Expected<templates::Recipe> ReadRecipe(const std::string& file) {
  const templates::Node document = TRY(templates::ReadDocument(file, file));
  return templates::ParseRecipe(document, true);
}

Expected<int> Build(Session& session, const std::string& file, const JobFlags& flags) {
  const templates::Recipe recipe = TRY(ReadRecipe(file));
  const auto inputs = TRY(templates::LocalInputs(file, recipe.Files()));
  Job job{"template", recipe.name, {{"file", Path(file).filename().string()}}};
  for (const auto& [name, path] : inputs) job.inputs.push_back({name, path});
  const auto summary = [](const Json& report) {
    return Printable(Cat(Text(report, "name"), " ", Text(report, "generation"))) + "\n";
  };
  const auto outcomes = [](const Json&) { return std::vector<std::string>(); };
  return RunJobs(session, flags, {std::move(job)}, {summary, {}, outcomes});
}

Expected<int> List(Session& session) {
  const Json list = TRY(TRY(session.Api(client::Need::kAnyServer))->Get("/v1/templates"));
  if (session.json()) {
    PrintJson(list);
    return kExitOk;
  }
  std::vector<std::vector<std::string>> rows = {
      {"NAME", "GENERATION", "CPUS", "MEMORY", "DISK", "NOTE"}};
  for (const Json& info : list) {
    if (Text(info, "generation").empty()) {
      rows.push_back({Text(info, "name"), "-", "-", "-", "-", "built in; baked on first use"});
      continue;
    }
    const std::string misfit = Text(info, "misfit");
    rows.push_back({Text(info, "name"), Text(info, "generation"), Cat(Integer(info, "cpu")),
                    FormatSize(Integer(info, "memory_mb") << 20),
                    FormatSize(Integer(info, "disk_bytes")),
                    misfit.empty() && Flag(info, "is_global") ? "built in" : misfit});
  }
  PrintTable(rows);
  return kExitOk;
}

Expected<int> Remove(Session& session, const std::vector<std::string>& names) {
  client::Client* api = TRY(session.Api(client::Need::kAnyServer));
  for (const std::string& name : names) {
    if (templates::IsBuiltIn(Lower(name))) return Fail(Fault::kBadInput, name, " is built in");
    TRY(api->Delete("/v1/templates/" + http::Escape(name)));
  }
  if (session.json()) PrintJson({{"removed", names}});
  return kExitOk;
}

Expected<int> Fetch(Session& session, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (templates::IsBuiltIn(name)) {
      TRY(templates::FetchBuiltIn(name, Say));
    } else {
      const templates::Recipe recipe = TRY(ReadRecipe(name));
      TRY(templates::Fetch(recipe, Say));
    }
  }
  if (session.json()) PrintJson({{"fetched", names}});
  return kExitOk;
}

}  // namespace

void AddTemplateCommand(Command& root) {
  Command& group = root.Add("template", "Build, list, move and remove templates");
  auto& file = group.Keep<std::string>();
  auto& flags = group.Keep<JobFlags>();
  auto& names = group.Keep<std::vector<std::string>>();

  Command& build = group.Add("build", "Build a template from a TOML file");
  build.Option("FILE", &file, "The template file").Required();
  build.Option("--detach", &flags.detach, "Print the job's id and return");
  build.Option("--require-kvm", &flags.require_kvm, "Refuse to run without hardware isolation");
  build.Run([&](Session& session) { return Build(session, file, flags); });

  group.Add("ls", "List templates").Run(List);

  Command& remove = group.Add("rm", "Remove templates; `gc` then frees their files");
  remove.Option("NAME", &names, "A template").Required();
  remove.Run([&](Session& session) { return Remove(session, names); });

  AddExportAndImport(group, "name");

  Command& fetch = group.Add("fetch", "Download what templates need, to build them offline later");
  fetch.Option("TEMPLATE", &names, "A built-in template, or a template file").Required();
  fetch.Run([&](Session& session) { return Fetch(session, names); });
}

}  // namespace blastcell::cli
