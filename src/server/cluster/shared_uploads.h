#pragma once
#include "jobs/uploads.h"
#include "server/cluster/fleet.h"

// Uploads that any API server can go on with: each file goes to the bucket as it comes.
namespace blastcell::cluster {

// A file or a folder of an open upload.
struct UploadPart {
  static constexpr char kKind[] = "upload-part";

  std::string upload;
  std::string name;            // In Base64, as it may be any bytes.
  std::optional<bool> folder;  // A folder has this, and a file has the other three.
  std::optional<uint64_t> size;
  std::optional<std::string> hash;
  std::optional<bool> executable;

  [[nodiscard]] Blob blob() const { return {size.value_or(0), hash.value_or("")}; }
};
BOOST_DESCRIBE_STRUCT(UploadPart, (), (upload, name, folder, size, hash, executable))

std::unique_ptr<jobs::Uploads> SharedUploads(Fleet& fleet, const Path& scratch,
                                             uint64_t spare_disk_bytes);
Status DropStaleUploads(Fleet& fleet);

}  // namespace blastcell::cluster
