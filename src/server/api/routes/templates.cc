// Templates. A template file is built by a job of the kind `template`.
#include "server/client/messages/templates.h"

#include "base/text.h"
#include "jobs/template/job.h"
#include "server/api/jobs.h"
#include "server/api/multipart.h"
#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

Template TemplateOf(const templates::TemplateInfo& info) {
  return {.name = info.name,
          .is_global = info.built_in,
          .generation = info.generation,
          .cpu = info.machine.cpus,
          .memory_mb = info.machine.memory_mb,
          .disk_bytes = info.disk_bytes,
          .size_bytes = info.size_bytes,
          .created_at = info.created_at != 0 ? FormatTime(info.created_at) : "",
          .misfit = info.misfit,
          .description = info.description};
}

Expected<std::vector<Template>> ListTemplates(Services& services) {
  std::vector<Template> all;
  for (const templates::TemplateInfo& info : TRY(services.catalog.List())) {
    all.push_back(TemplateOf(info));
  }
  return all;
}

Expected<Template> FindTemplate(Services& services, const std::string& name) {
  for (const templates::TemplateInfo& info : TRY(services.catalog.List())) {
    if (info.name == Lower(name)) return TemplateOf(info);
  }
  return Fail(Fault::kNotFound, "there is no template ", Printable(name));
}

Expected<Template> ShowTemplate(Services& services, Call& call) {
  return FindTemplate(services, call.Param("name"));
}

Status SendTemplate(Services& services, Call& call) {
  return services.catalog.Export(call.Param("name"), call.ReplyAttachment());
}

Expected<Template> ReceiveTemplate(Services& services, Call& call) {
  const std::string name = TRY(services.catalog.Import(call.Upload(kMaxImportBytes), {}));
  call.Note(name);
  return FindTemplate(services, name);
}

Status RemoveTemplate(Services& services, Call& call) {
  Status removed = services.catalog.Remove(call.Param("name"));
  if (removed || removed.error().fault != Fault::kConflict) return removed;
  return Forbid(call, removed.error().message);
}

TemplateBuild BuildOf(const model::Job& job) {
  using model::JobState;
  const BuildStatus status = job.state == JobState::kQueued    ? BuildStatus::kQueued
                             : job.state == JobState::kRunning ? BuildStatus::kRunning
                             : job.state == JobState::kDone    ? BuildStatus::kDone
                                                               : BuildStatus::kFailed;
  return {job.id, job.label, status,
          job.error.value_or(job.state == JobState::kCancelled ? "cancelled" : "")};
}

Expected<TemplateBuild> BuildFromForm(Services& services, Call& call) {
  const Form form = TRY(Form::Read(call.head().Header("content-type"),
                                   call.Upload(jobs::Uploads::kMaxBytes), services.scratch));
  const std::string name(Trim(form.Part("name")));
  TRY(templates::CheckTemplateName(name));
  const char* key = form.Part("image").empty() ? "rootfs" : "image";
  if (form.Part(key).empty()) {
    return Fail(Fault::kBadInput,
                "send a `rootfs` tarball or an `image` archive; this server neither pulls from "
                "registries nor runs Dockerfiles");
  }
  std::string file = Cat("name = \"", name, "\"\n", key, " = \"archive\"\n");
  if (const std::string_view size = Trim(form.Part("size_mb")); !size.empty()) {
    const auto megabytes = ParseInteger(size);
    if (!megabytes) return Fail(Fault::kBadInput, "size_mb must be a whole number");
    file += Cat("disk = ", std::max<int64_t>(*megabytes, 2048), "\n");
  }
  const template_job::Options options{.file = "template.toml"};
  const std::string upload = TRY(services.uploads.Begin());
  TRY(services.uploads.AddFile(upload, options.file, false, SourceFrom(file)));
  TRY(services.uploads.AddFile(upload, "archive", false, SourceFrom(form.Part(key))));
  const model::Submission submission{
      .kind = template_job::Job().name, .options = codec::AsAny(options), .label = name};
  TempFolder inputs = TRY(services.uploads.Take(upload));
  return SubmitJob(services, call, submission, std::move(inputs)).map(BuildOf);
}

Expected<TemplateBuild> ShowBuild(Services& services, Call& call) {
  const jobs::Record job = TRY(services.jobs.Describe(call.Param("id")));
  if (job.kind != template_job::Job().name)
    return Fail(Fault::kNotFound, "that job is not a build");
  return BuildOf(job);
}

}  // namespace

void AddTemplatesRoutes(Router& router) {
  const auto add = [&](Route route, Role role, auto handler) {
    route.path = "/v1/templates" + route.path;
    route.role = role;
    router.Add(std::move(route), handler);
  };
  add({.method = "GET", .summary = "List templates"}, Role::kRead, ListTemplates);
  add({.method = "POST",
       .path = "/build",
       .summary = "Build from a form with `name`, `size_mb`, and a `rootfs` or `image` file",
       .upload = true,
       .status = 202},
      Role::kAdmin, BuildFromForm);
  add({.method = "GET", .path = "/builds/{id}", .summary = "Describe a build"}, Role::kRead,
      ShowBuild);
  add({.method = "GET", .path = "/{name}", .summary = "Describe a template"}, Role::kRead,
      ShowTemplate);
  add({.method = "GET",
       .path = "/{name}/export",
       .summary = "A template as one checksummed file, for a lab with no internet",
       .media = kOctetStream},
      Role::kSubmit, SendTemplate);
  add({.method = "POST",
       .path = "/import",
       .summary = "Read an exported template",
       .upload = true,
       .status = 201},
      Role::kAdmin, ReceiveTemplate);
  add({.method = "DELETE", .path = "/{name}", .summary = "Remove a template", .status = 204},
      Role::kAdmin, RemoveTemplate);
}

}  // namespace blastcell::api
