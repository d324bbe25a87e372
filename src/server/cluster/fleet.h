#pragma once
#include "server/cluster/bucket_files.h"
#include "server/cluster/messages.h"
#include "server/cluster/rpc.h"
#include "server/cluster/shared_store.h"
#include "server/cluster/tickets.h"
#include "server/cluster/worker_records.h"

namespace blastcell::cluster {

inline constexpr char kGroupKind[] = "group-place";  // A lease on a place in a batch.

// One process's connections to a cluster. Thread-safe.
class Fleet {
 public:
  // Sets up the streams and the bucket if they are new. `home` is for the cache.
  static Expected<std::unique_ptr<Fleet>> Join(const Settings& settings, const Path& home);

  // Every worker, by name. One whose lease has ended is kLost.
  Expected<std::vector<WorkerRecord>> Workers();
  Expected<std::vector<WorkerRecord>> LiveWorkers();
  // The ready ones, best first for a guest that needs these layers or templates.
  Expected<std::vector<WorkerRecord>> Candidates(const std::vector<std::string>& needs);
  Expected<bool> IsAlive(const Placement& placement);  // Whether the process that it names is.
  // Has a worker take up a hibernated sandbox that nobody holds, and bring it to `state`.
  Status Rehome(const std::string& sandbox, sandbox::State state, bool must_fit = true);
  // The fake internet's certificate authority, which `offer` becomes if the cluster has none.
  Expected<std::string> AgreeOnAuthority(const std::string& offer);

 private:
  struct Connections {
    std::unique_ptr<const Settings> settings;
    std::unique_ptr<Nats> nats;
    std::unique_ptr<Bucket> bucket;
  };
  Fleet(Connections connections, const Path& home)
      : connections_(std::move(connections)),
        chunks(bucket, home / "cache", settings.cache_bytes) {}
  Status CheckPairing();

  const Connections connections_;

 public:
  const Settings& settings = *connections_.settings;
  Nats& nats = *connections_.nats;
  Bucket& bucket = *connections_.bucket;
  Records records{nats};
  Leases leases{records, settings};
  SharedStore store{records, leases};
  Tickets tickets{nats, settings};
  Rpc rpc{nats, settings};
  WriteGate gate{leases};
  Chunks chunks;
  BucketFiles files{records, leases, gate, chunks};
};

// Where a process keeps its own files, apart from those of a single host in the same state folder.
inline Path MemberHome(const Path& home) { return home / "cluster"; }

}  // namespace blastcell::cluster
