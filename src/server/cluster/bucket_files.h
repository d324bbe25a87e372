#pragma once
#include <deque>
#include <set>

#include "engine/sandbox/membership.h"
#include "engine/vmm/firecracker/file_server.h"
#include "server/cluster/remote_layer.h"
#include "server/cluster/write_gate.h"

namespace blastcell::cluster {

// A layer, a kernel or an initrd, by its id.
struct BlobRecord : Blob {
  static constexpr char kKind[] = "blob";

  std::optional<std::vector<uint64_t>> working_set;  // The chunks that a restore reads first.
};
BOOST_DESCRIBE_STRUCT(BlobRecord, (Blob), (working_set))

// A lease on the blobs that a process has in use.
struct PinsRecord : LeaseRecord {
  static constexpr char kKind[] = "pins";

  std::vector<std::string> blobs;
};
BOOST_DESCRIBE_STRUCT(PinsRecord, (LeaseRecord), (blobs))

// Snapshots' files in the bucket. Once it has streamed one, it must last until the process ends.
class BucketFiles final : public sandbox::SharedFiles {
 public:
  BucketFiles(Records& records, Leases& leases, WriteGate& gate, Chunks& chunks)
      : records_(records), leases_(leases), gate_(gate), chunks_(chunks) {}

  // Makes layers fit for VMMs: as FUSE files if `stream`, and otherwise as whole copies in
  // `scratch`. `lose` must stop the guests of a layer, before they can learn of a failed read.
  using Lose = std::function<void(const std::string& layer, const std::string& reason)>;
  void ServeGuests(bool stream, Path scratch, Lose lose);

  Expected<std::shared_ptr<void>> Publish(const std::vector<image::LayerPtr>& layers,
                                          const std::vector<Path>& files) override;
  Expected<image::LayerPtr> OpenLayer(const std::string& id) override;
  Status FetchFile(const std::string& id, const Sink& sink) override;
  Expected<std::function<Status()>> Stream(const sandbox::Snapshot& snapshot) override;

  Status DropIdle(Millis age);      // Closes the layers that no restore has used for so long.
  std::vector<std::string> Warm();  // The layers and templates that were last used here.
  struct Losses {
    uint64_t count = 0;
    std::string last;
  };
  Losses losses();

 private:
  struct Open {
    std::weak_ptr<const image::Layer> layer;
    std::weak_ptr<RemoteLayer> remote;  // Unless it is all here.
    std::vector<uint64_t> working_set;
    Losses losses;
  };
  Expected<BlobRecord> RecordOf(const std::string& id);
  Status Upload(const std::string& id, const std::function<Expected<Blob>()>& put);
  Expected<image::LayerPtr> OpenWhole(const std::string& id, const Blob& blob);
  Expected<image::LayerPtr> OpenLazily(const std::string& id, const Blob& blob, Open& open);
  void Lost(const std::string& id, const Error& error);
  Status Pin();
  void Touch(const std::string& name, image::LayerPtr layer);
  void LearnWorkingSet(const std::string& id, RemoteLayer& remote,
                       const std::shared_future<void>& answered);

  Records& records_;
  Leases& leases_;
  WriteGate& gate_;
  Chunks& chunks_;
  Path scratch_;
  Lose lose_;
  std::shared_ptr<vmm::FileServer> files_;

  std::mutex mutex_;
  std::map<std::string, Open> open_;
  std::multiset<std::string> pinned_;  // Besides the open ones.
  struct Use {
    std::string name;
    Deadline time;
    image::LayerPtr layer;
  };
  std::deque<Use> recent_;
  Losses losses_;
  std::mutex pinning_;
  LeasePtr pins_;
};

}  // namespace blastcell::cluster
