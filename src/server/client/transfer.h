#pragma once
#include <optional>
#include <string>
#include <vector>

#include "server/client/client.h"

// Sends a job's files to the server.
namespace blastcell::client {

struct Input {
  // Its path below the job's `inputs`: any bytes. JSON holds only UTF-8, so options should refer
  // to a plain name. For a folder, empty means `inputs` itself.
  std::string name;
  // A file or folder here. Within a folder, links are followed if they stay inside it; other
  // links and special files are refused. The owner's execute bit is kept.
  Path path;
  std::optional<std::string> content;  // In place of `path`.
  bool executable = false;             // For a file: whatever its mode.
};

// Returns the upload's id, for POST /v1/jobs or jobs::Uploads::Take. Unreadable input is kBadInput.
Expected<std::string> UploadInputs(Client& client, const std::vector<Input>& inputs);

}  // namespace blastcell::client
