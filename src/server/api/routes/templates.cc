// Templates. A template file is built by a job of the kind `template`.
#include "base/json.h"
#include "base/text.h"
#include "server/api/jobs.h"
#include "server/api/multipart.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Json ToJson(const templates::TemplateInfo& info) {
  return {{"name", info.name},
          {"is_global", info.built_in},
          {"generation", info.generation},
          {"cpu", info.machine.cpus},
          {"memory_mb", info.machine.memory_mb},
          {"disk_bytes", info.disk_bytes},
          {"size_bytes", info.size_bytes},
          {"rootfs_path", ""},
          {"created_at", info.created_at != 0 ? FormatTime(info.created_at) : ""},
          {"misfit", info.misfit}};
}

Status List(Services& services, Call& call) {
  const auto all = TRY(services.catalog.List());
  Json list = Json::array();
  for (const templates::TemplateInfo& info : all) list.push_back(ToJson(info));
  return call.Reply(200, list);
}

Status ReplyWith(Services& services, Call& call, int status, const std::string& name) {
  const auto all = TRY(services.catalog.List());
  for (const templates::TemplateInfo& info : all) {
    if (info.name == Lower(name)) return call.Reply(status, ToJson(info));
  }
  return Fail(Fault::kNotFound, "there is no template ", Printable(name));
}

Status Show(Services& services, Call& call) {
  return ReplyWith(services, call, 200, call.Param("name"));
}

Status Export(Services& services, Call& call) {
  call.SetHeader("Content-Disposition", "attachment");
  return services.catalog.Export(call.Param("name"), call.ReplyStream("application/octet-stream"));
}

Status Import(Services& services, Call& call) {
  constexpr uint64_t kMaxBytes = uint64_t{256} << 30;
  const std::string name = TRY(services.catalog.Import(call.Upload(kMaxBytes), {}));
  call.Note(name);
  return ReplyWith(services, call, 201, name);
}

Status Remove(Services& services, Call& call) {
  const Status removed = services.catalog.Remove(call.Param("name"));
  if (removed) return call.ReplyEmpty();
  if (removed.error().fault != Fault::kConflict) return removed;
  return call.Refuse(403, "forbidden", removed.error().message);
}

Json BuildOf(const Json& job) {
  const std::string state = Text(job, "state");
  return {{"id", Text(job, "id")},
          {"name", Text(job, "label")},
          {"status", state == "cancelled" ? "failed" : state},
          {"error", Text(job, "error", state == "cancelled" ? "cancelled" : "")}};
}

Status Build(Services& services, Call& call) {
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
  const std::string upload = TRY(services.uploads.Begin());
  TRY(services.uploads.AddFile(upload, "template.toml", false, SourceFrom(file)));
  TRY(services.uploads.AddFile(upload, "archive", false, SourceFrom(form.Part(key))));
  const Json request = {
      {"kind", "template"}, {"label", name}, {"options", {{"file", "template.toml"}}}};
  TempFolder inputs = TRY(services.uploads.Take(upload));
  const Json job = TRY(SubmitJob(services, call, request, std::move(inputs)));
  return call.Reply(202, BuildOf(job));
}

Status ShowBuild(Services& services, Call& call) {
  const Json job = TRY(services.jobs.Describe(call.Param("id")));
  if (Text(job, "kind") != "template") return Fail(Fault::kNotFound, "that job is not a build");
  return call.Reply(200, BuildOf(job));
}

}  // namespace

void AddTemplatesRoutes(Router& router) {
  router.Define("Template", R"({"required": ["name", "is_global"], "properties": {
    "name": "string", "is_global": "boolean", "generation": "string", "cpu": "integer",
    "memory_mb": "integer", "disk_bytes": "integer", "size_bytes": "integer",
    "rootfs_path": "string", "created_at": "string", "misfit": "string"}})");
  router.Define("TemplateBuild", R"({"required": ["id", "status"], "properties": {
    "id": "string", "name": "string", "error": "string",
    "status": {"enum": ["queued", "running", "done", "failed"]}}})");
  const auto add = [&](Route route, Role role, Status (*handler)(Services&, Call&)) {
    route.path = "/v1/templates" + route.path;
    route.role = role;
    router.Add(std::move(route), handler);
  };
  add({.method = "GET", .summary = "List templates", .reply = "[Template]"}, Role::kRead, List);
  add({.method = "POST",
       .path = "/build",
       .summary = "Build from a form with `name`, `size_mb`, and a `rootfs` or `image` file",
       .upload = true,
       .status = 202,
       .reply = "TemplateBuild"},
      Role::kAdmin, Build);
  add({.method = "GET",
       .path = "/builds/{id}",
       .summary = "Describe a build",
       .reply = "TemplateBuild"},
      Role::kRead, ShowBuild);
  add({.method = "GET", .path = "/{name}", .summary = "Describe a template", .reply = "Template"},
      Role::kRead, Show);
  add({.method = "GET",
       .path = "/{name}/export",
       .summary = "A template as one checksummed file, for a lab with no internet",
       .media = "application/octet-stream"},
      Role::kSubmit, Export);
  add({.method = "POST",
       .path = "/import",
       .summary = "Read an exported template",
       .upload = true,
       .status = 201,
       .reply = "Template"},
      Role::kAdmin, Import);
  add({.method = "DELETE", .path = "/{name}", .summary = "Remove a template", .status = 204},
      Role::kAdmin, Remove);
}

}  // namespace blastcell::api
