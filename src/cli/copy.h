#pragma once
#include <string>

#include "server/client/client.h"

namespace blastcell::cli {

// Copies a file or a folder into or out of a guest, as `cp -r` would. One side is ID:/PATH; the
// other is a local path, or "-" for a standard stream. Links and special files within a folder are
// skipped, with a note. Returns the number of bytes.
Expected<uint64_t> Copy(client::Client& api, const std::string& from, const std::string& to);

// Has `write` fill a local file, which is replaced only once all of it is there.
Status SaveAs(const Path& path, const std::function<Status(int fd)>& write);

}  // namespace blastcell::cli
