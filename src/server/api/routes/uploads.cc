// Input files on their way to a job or a template.
#include "server/api/services.h"
#include "server/client/messages/jobs.h"

namespace blastcell::api {
namespace {

Expected<Upload> BeginUpload(Services& services) {
  return services.uploads.Begin().map([](const std::string& id) { return Upload{id}; });
}

Expected<UploadedFile> UploadFile(Services& services, Call& call, Query<UploadQuery> query) {
  const uint64_t size = TRY(services.uploads.AddFile(
      call.Param("id"), query->name, query->executable, call.Upload(jobs::Uploads::kMaxBytes)));
  return UploadedFile{size};
}

Status UploadFolder(Services& services, Call& call, Query<NameQuery> query) {
  return services.uploads.AddFolder(call.Param("id"), query->name);
}

Status DropUpload(Services& services, Call& call) {
  TRY(services.uploads.Take(call.Param("id")));
  return {};
}

}  // namespace

void AddUploadsRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/uploads",
              .role = Role::kSubmit,
              .summary = "Begin a folder of input files",
              .status = 201},
             BeginUpload);
  router.Add({.method = "PUT",
              .path = "/v1/uploads/{id}/files",
              .role = Role::kSubmit,
              .summary = "Add a file under the relative path `name`",
              .upload = true},
             UploadFile);
  router.Add({.method = "POST",
              .path = "/v1/uploads/{id}/folders",
              .role = Role::kSubmit,
              .summary = "Add an empty folder",
              .status = 204},
             UploadFolder);
  router.Add({.method = "DELETE",
              .path = "/v1/uploads/{id}",
              .role = Role::kSubmit,
              .summary = "Drop an upload",
              .status = 204},
             DropUpload);
}

}  // namespace blastcell::api
