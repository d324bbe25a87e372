#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "server/cluster/s3_login.h"

namespace blastcell::cluster {

// The cluster file of docs/cluster.md. It holds secrets, so none of it may reach a log, a command
// line or the environment.
struct Settings {
  std::string name = "blastcell";  // Sets its streams and objects apart from another cluster's.
  Millis lease = 30s;
  uint64_t cache_bytes = uint64_t{20} << 30;
  bool stream = true;  // False downloads a snapshot whole before it is restored.

  struct Nats {
    std::vector<std::string> servers;
    std::string user, password, token;
    Path credentials, authority, certificate, key;
    int64_t replicas = 1;
  } nats;

  struct S3 {
    std::string endpoint, bucket;
    std::string region = "us-east-1";
    S3Login login;
    Path authority;
    Millis patience = 60s;
  } s3;

  [[nodiscard]] Millis beat() const { return lease / 6; }
};

Expected<Settings> ReadSettings(const Path& file);  // Every mistake is kBadInput.
// For a cluster, a worker or a bucket. Returns it in lower case.
Expected<std::string> CheckName(std::string_view name, std::string_view also_allowed);

}  // namespace blastcell::cluster
