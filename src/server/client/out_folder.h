#pragma once
#include "server/client/client.h"

// A folder on the client's machine that holds one job's report and evidence. It lists what we put
// there in the file kOutList, so that the next job replaces all of that, and nothing else. All that
// we make there is the user's alone, since it holds live samples and keys.
namespace blastcell::client {

inline constexpr char kOutList[] = ".blastcell-files";

// Makes the folder, or says why it will not do (kBadInput).
Status PrepareOut(const Path& folder);
Status ClearOut(const Path& folder);  // Deletes the earlier job's files, if there are any.
// Writes a finished job's files in place of the earlier job's, report.json last.
Status DownloadEvidence(Client& client, const std::string& job, const Path& folder);

}  // namespace blastcell::client
