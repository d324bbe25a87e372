#include "server/cluster/collector.h"

#include <unordered_set>

#include "engine/sandbox/manifest.h"
#include "server/cluster/job_records.h"
#include "server/cluster/shared_uploads.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kTurn = 2s;  // For which writers are kept waiting at a time.
// What a damaged record names cannot be told from garbage.
constexpr ScanOptions kWhole{.strict = true};

// As much of a JobRecord as names chunks.
struct JobTrees {
  static constexpr const char* kKind = JobRecord::kKind;

  JobInCluster cluster;
};
BOOST_DESCRIBE_STRUCT(JobTrees, (), (cluster))

// Marks only grow, so that marking again costs only what is new.
class Marks {
 public:
  explicit Marks(Fleet& fleet) : fleet_(fleet) {}
  [[nodiscard]] bool Has(const std::string& hash) const { return hashes_.contains(hash); }

  // Returns the ids of the layers and files that nothing needs.
  Expected<std::vector<std::string>> MarkAll() {
    std::set<std::string> needed;
    // Before the pins: whoever opens a snapshot pins it, and then checks that it is still there.
    for (const auto& snapshot : TRY(fleet_.records.List<sandbox::Manifest>(kWhole))) {
      const sandbox::Manifest& manifest = *snapshot.value;
      for (const std::string& id : manifest.LayerIds()) needed.insert(id);
      needed.insert({manifest.kernel, manifest.initrd});
    }
    for (const Records::Entry& lease : TRY(fleet_.leases.Live(PinsRecord::kKind))) {
      const auto pins = TRY(Records::Typed<PinsRecord>(lease));
      needed.insert(pins.value->blobs.begin(), pins.value->blobs.end());
    }
    std::vector<std::string> unneeded;
    for (const Stored<BlobRecord>& blob : TRY(fleet_.records.List<BlobRecord>(kWhole))) {
      if (needed.contains(blob.id)) {
        TRY(MarkBlob(*blob.value));
      } else {
        unneeded.push_back(blob.id);
      }
    }
    for (const Stored<UploadPart>& part : TRY(fleet_.records.List<UploadPart>(kWhole))) {
      TRY(MarkBlob(part.value->blob()));
    }
    std::vector<Blob> trees;
    const auto add_trees = [&](const Stored<JobTrees>& job) {
      trees.insert(trees.end(), {job.value->cluster.inputs, job.value->cluster.output});
      return true;
    };
    TRY(fleet_.records.Scan<JobTrees>(add_trees, kWhole));
    for (const Blob& tree : trees) {
      if (!trees_.insert(tree.hash).second) continue;
      TRY(MarkBlob(tree));
      for (const TreeEntry& entry : TRY(ListTree(fleet_.chunks, tree))) TRY(MarkBlob(entry.blob()));
    }
    return unneeded;
  }

 private:
  Status MarkBlob(const Blob& blob) {
    hashes_.insert(blob.hash);
    if (blob.size <= kChunkBytes || !lists_.insert(blob.hash).second) return {};
    for (std::string& hash : TRY(fleet_.chunks.HashesOf(blob))) hashes_.insert(std::move(hash));
    return {};
  }

  Fleet& fleet_;
  std::unordered_set<std::string> hashes_;
  // Apart from `hashes_`, because a sample may have the very bytes of a list or a tree.
  std::unordered_set<std::string> lists_;
  std::unordered_set<std::string> trees_;
};

}  // namespace

Expected<sandbox::Freed> CollectChunks(Fleet& fleet) {
  const LeasePtr only_one = TRY(fleet.leases.Lock("collecting", NoProgress));
  const std::vector<Bucket::Object> objects = TRY(fleet.bucket.List(kChunkPrefix));
  Marks marks(fleet);
  TRY(marks.MarkAll());  // Most of the work, while writers may still write.
  std::atomic<uint64_t> files = 0;
  std::atomic<uint64_t> bytes = 0;
  for (size_t next = 0; next < objects.size(); std::this_thread::sleep_for(200ms)) {
    const LeasePtr deleting = TRY(fleet.gate.EnterToDelete());
    for (const std::string& id : TRY(marks.MarkAll())) {
      TRY(fleet.records.Delete(BlobRecord::kKind, id));
    }
    for (const Deadline limit = After(kTurn); next < objects.size() && Now() < limit;) {
      std::vector<const Bucket::Object*> batch;
      for (; next < objects.size() && batch.size() < 64; ++next) {
        if (!marks.Has(objects[next].key.substr(sizeof kChunkPrefix - 1)))
          batch.push_back(&objects[next]);
      }
      TRY(InParallel(batch.size(), [&](size_t n) -> Status {
        TRY(WriteGate::Check(*deleting));
        TRY(fleet.bucket.Delete(batch[n]->key));
        ++files;
        bytes += batch[n]->size;
        return {};
      }));
    }
  }
  return sandbox::Freed{.files = files, .bytes = bytes};
}

}  // namespace blastcell::cluster
