#include "base/text.h"
#include "cli/jobs.h"
#include "cli/listing.h"
#include "cli/transfer.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"
#include "jobs/template/job.h"
#include "server/client/messages/templates.h"

namespace blastcell::cli {
namespace {

Expected<templates::Recipe> ReadRecipe(const std::string& file) {
  const templates::Node document = TRY(templates::ReadDocument(file, file));
  return templates::ParseRecipe(document);
}

Expected<int> Build(Session& session, const std::string& file, const JobFlags& flags) {
  const templates::Recipe recipe = TRY(ReadRecipe(file));
  const auto inputs = TRY(templates::LocalInputs(file, recipe.Files()));
  const template_job::Options options{.file = Path(file).filename()};
  Job job{"template", recipe.name, codec::AsAny(options)};
  AddNamedFiles(job, inputs);
  const auto summary = [](const template_job::Report& report) {
    return Printable(Cat(report.name, " ", report.generation)) + "\n";
  };
  return RunJobs(session, flags, {job}, ReportView<template_job::Report>{summary});
}

Row TemplateRow(const api::Template& one) {
  if (one.generation.empty()) return {one.name, "-", "-", "-", "-", "built in; baked on first use"};
  return {one.name,
          one.generation,
          Cat(one.cpu),
          FormatSize(uint64_t{one.memory_mb} << 20),
          FormatSize(one.disk_bytes),
          one.misfit.empty() && one.is_global ? "built in" : one.misfit};
}

Expected<int> ListTemplates(Session& session) {
  return PrintList(session, "/v1/templates",
                   {"NAME", "GENERATION", "CPUS", "MEMORY", "DISK", "NOTE"}, TemplateRow);
}

Expected<int> RemoveTemplates(Session& session, const std::vector<std::string>& names) {
  client::Client* api = TRY(session.Api(client::Need::kAnyServer));
  for (const std::string& name : names) {
    if (templates::IsBuiltIn(Lower(name))) return Fail(Fault::kBadInput, name, " is built in");
    TRY(api->Delete("/v1/templates/" + http::Escape(name)));
  }
  if (session.json()) PrintJson(OneMember("removed", names));
  return kExitOk;
}

Expected<int> FetchTemplates(Session& session, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (templates::IsBuiltIn(name)) {
      TRY(templates::FetchBuiltIn(name, Say));
    } else {
      const templates::Recipe recipe = TRY(ReadRecipe(name));
      TRY(templates::Fetch(recipe, Say));
    }
  }
  if (session.json()) PrintJson(OneMember("fetched", names));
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

  group.Add("ls", "List templates").Run(ListTemplates);

  Command& remove = group.Add("rm", "Remove templates; `gc` then frees their files");
  remove.Option("NAME", &names, "A template").Required();
  remove.Run([&](Session& session) { return RemoveTemplates(session, names); });

  AddTemplateTransfer(group);

  Command& fetch = group.Add("fetch", "Download what templates need, to build them offline later");
  fetch.Option("TEMPLATE", &names, "A built-in template, or a template file").Required();
  fetch.Run([&](Session& session) { return FetchTemplates(session, names); });
}

}  // namespace blastcell::cli
