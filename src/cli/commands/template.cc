#include <set>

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

Expected<Job> JobFor(const std::string& file, bool refresh) {
  if (refresh && templates::IsBuiltIn(Lower(file))) {
    const template_job::Options options{.built_in = Lower(file), .refresh = true};
    return Job{"template", options.built_in, codec::AsAny(options)};
  }
  if (refresh && !Exists(file)) {
    return Fail(Fault::kBadInput, file, " is neither a built-in template nor a template's file");
  }
  const templates::Recipe recipe = TRY(ReadRecipe(file));
  const template_job::Options options{.file = Path(file).filename(), .refresh = refresh};
  Job job{"template", recipe.name, codec::AsAny(options)};
  AddNamedFiles(job, TRY(templates::LocalInputs(file, recipe.Files())));
  return job;
}

Expected<int> Build(Session& session, const std::string& file, const JobFlags& flags,
                    bool refresh) {
  const Job job = TRY(JobFor(file, refresh));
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

struct Fetched {
  std::vector<std::string> fetched;
  std::vector<std::string> folders;  // Of the cache.
};
BOOST_DESCRIBE_STRUCT(Fetched, (), (fetched, folders))

Expected<int> FetchTemplates(Session& session, const std::vector<std::string>& names) {
  std::set<std::string> folders;
  for (const std::string& name : names) {
    const std::vector<Path> parts =
        TRY(templates::IsBuiltIn(name) ? templates::FetchBuiltIn(name, Say)
                                       : templates::Fetch(TRY(ReadRecipe(name)), Say));
    folders.insert(parts.begin(), parts.end());
  }
  if (session.json()) PrintJson(Fetched{names, {folders.begin(), folders.end()}});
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
  build.Run([&](Session& session) { return Build(session, file, flags, false); });

  Command& refresh = group.Add("refresh", "Build a template again, with today's packages");
  refresh.Option("TEMPLATE", &file, "A built-in template, or a template file").Required();
  refresh.Run([&](Session& session) { return Build(session, file, flags, true); });

  for (Command* command : {&build, &refresh}) {
    command->Option("--detach", &flags.detach, "Print the job's id and return");
    command->Option("--require-kvm", &flags.require_kvm,
                    "Refuse to run without hardware isolation");
  }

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
