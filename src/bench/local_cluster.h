#pragma once
#include <map>

#include "base/process.h"
#include "server/client/client.h"
#include "server/cluster/worker_records.h"

namespace blastcell::bench {

// NATS, SeaweedFS, an API server and workers, all on this host's loopback and without TLS.
class LocalCluster {
 public:
  static Expected<std::unique_ptr<LocalCluster>> Start(const Path& folder);
  ~LocalCluster();

  client::Client& api() { return *api_; }
  // A new name has a cold cache. Without `stream` it downloads snapshots whole.
  Status AddWorker(const std::string& name, bool stream = true);
  Status RemoveWorker(const std::string& name);
  Expected<cluster::WorkerStatus> DescribeWorker(const std::string& name);

  // The milliseconds of processor time that they have used so far.
  [[nodiscard]] double NatsTime() const;
  [[nodiscard]] double ApiTime() const;

 private:
  explicit LocalCluster(Path folder) : folder_(std::move(folder)) {}
  Status Run(const std::string& name, std::vector<std::string> words);
  Status StartEngines();

  const Path folder_;
  std::vector<Path> litter_;  // SeaweedFS's sockets.
  std::map<std::string, Process> processes_;
  std::unique_ptr<client::Client> api_;
};

}  // namespace blastcell::bench
