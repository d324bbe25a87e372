#pragma once
#include "jobs/runner.h"
#include "server/cluster/fleet.h"

// What an API server offers in a cluster. It runs no job, and keeps nothing that others lack.
namespace blastcell::cluster {

std::unique_ptr<jobs::Runner> SharedRunner(Fleet& fleet, std::vector<jobs::Kind> kinds,
                                           Path scratch);

inline constexpr char kUploadKind[] = "upload";
inline constexpr char kUploadPartKind[] = "upload-part";
std::unique_ptr<jobs::Uploads> SharedUploads(Fleet& fleet, const Path& scratch,
                                             uint64_t spare_disk_bytes);
Status DropStaleUploads(Fleet& fleet);

}  // namespace blastcell::cluster
