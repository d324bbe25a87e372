#pragma once
#include <string>
#include <vector>

#include "jobs/job.h"

namespace blastcell::firmware {

inline constexpr char kLabTemplate[] = "firmware-lab";
inline constexpr char kArchiveFile[] = "rootfs.tar";
inline constexpr char kListingFile[] = "listing.jsonl";
inline constexpr uint64_t kMaxImageBytes = 256 << 20;

struct UnpackLimits {
  int64_t size_mb = 512;  // All layers together.
  int64_t files = 100000;
  int64_t depth = 8;
  int64_t seconds = 600;
};

// What the tree says about booting it. All of it is the image's word.
struct Hints {
  std::vector<std::string> inits;  // Best first.
  std::string web_server;
  bool uses_nvram = false;
  std::vector<std::string> nvram;    // NAME=VALUE, from the image's files of defaults.
  std::vector<std::string> secrets;  // WHAT=VALUE: password hashes, keys and SSIDs.
};

// Unpacks `image` in a guest with no network. Adds `entropy`, `layers`, `rootfs`, `findings`,
// `startup` and `components` to the report, and writes the archive and the listing to `output`.
// An image that cannot be unpacked is not an error: it leaves a failed report with the cause.
Expected<Hints> Unpack(jobs::Context& context, const Path& image, const UnpackLimits& limits,
                       const Path& output, Json& report);

// The part of Unpack that takes the guest's answer into the report.
Expected<Hints> AcceptUnpacked(std::string_view answer, Json& report);

}  // namespace blastcell::firmware
