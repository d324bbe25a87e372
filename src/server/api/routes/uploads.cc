// Input files on their way to a job or a template.
#include "base/json.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Status Begin(Services& services, Call& call) {
  const std::string id = TRY(services.uploads.Begin());
  return call.Reply(201, {{"id", id}});
}

Status AddFile(Services& services, Call& call) {
  const uint64_t size = TRY(services.uploads.AddFile(call.Param("id"), call.Query("name"),
                                                     call.QueryFlag("executable"),
                                                     call.Upload(jobs::Uploads::kMaxBytes)));
  return call.Reply(200, {{"bytes", size}});
}

Status AddFolder(Services& services, Call& call) {
  return services.uploads.AddFolder(call.Param("id"), call.Query("name"));
}

Status Drop(Services& services, Call& call) {
  TRY(services.uploads.Take(call.Param("id")));
  return {};
}

}  // namespace

void AddUploadsRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/uploads",
              .role = Role::kSubmit,
              .summary = "Begin a folder of input files",
              .status = 201,
              .reply = R"({"required": ["id"], "properties": {"id": "string"}})"},
             Begin);
  router.Add({.method = "PUT",
              .path = "/v1/uploads/{id}/files",
              .role = Role::kSubmit,
              .summary = "Add a file under the relative path `name`",
              .query = R"({"required": ["name"],
                "properties": {"name": "string", "executable": "boolean"}})",
              .upload = true,
              .reply = R"({"properties": {"bytes": "integer"}})"},
             AddFile);
  router.Add({.method = "POST",
              .path = "/v1/uploads/{id}/folders",
              .role = Role::kSubmit,
              .summary = "Add an empty folder",
              .query = R"({"required": ["name"], "properties": {"name": "string"}})",
              .status = 204},
             AddFolder);
  router.Add({.method = "DELETE",
              .path = "/v1/uploads/{id}",
              .role = Role::kSubmit,
              .summary = "Drop an upload",
              .status = 204},
             Drop);
}

}  // namespace blastcell::api
