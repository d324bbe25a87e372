#include "server/cluster/collector.h"

#include <unordered_set>

#include "engine/sandbox/manifest.h"
#include "server/cluster/job_records.h"
#include "server/cluster/shared_runner.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kTurn = 2s;  // For which writers are kept waiting at a time.

// Marks only grow, so that marking again costs only what is new.
class Marks {
 public:
  explicit Marks(Fleet& fleet) : fleet_(fleet) {}
  [[nodiscard]] bool Has(const std::string& hash) const { return hashes_.contains(hash); }

  // Returns the records of the layers and files that nothing needs.
  Expected<std::vector<Records::Entry>> MarkAll() {
    std::set<std::string> needed;
    // Before the pins: whoever opens a snapshot pins it, and then checks that it is still there.
    for (const Records::Entry& snapshot : TRY(fleet_.records.List("snapshot"))) {
      const auto manifest = TRY(store::FromBody<sandbox::Manifest>(snapshot.body, snapshot.id));
      for (const std::string& id : manifest.LayerIds()) needed.insert(id);
      needed.insert({manifest.kernel, manifest.initrd});
    }
    for (const Records::Entry& pins : TRY(fleet_.leases.Live(kPinsKind))) {
      for (const std::string& id : Texts(pins.body, "blobs")) needed.insert(id);
    }
    std::vector<Records::Entry> unneeded;
    for (Records::Entry& blob : TRY(fleet_.records.List(kBlobKind))) {
      if (needed.contains(blob.id)) {
        TRY(MarkBlob(BlobFrom(blob.body)));
      } else {
        unneeded.push_back(std::move(blob));
      }
    }
    for (const Records::Entry& part : TRY(fleet_.records.List(kUploadPartKind))) {
      TRY(MarkBlob(BlobFrom(part.body)));
    }
    std::vector<Blob> trees;
    TRY(fleet_.records.Scan(kJobKind, [&](const Records::Entry& job) {
      for (const char* name : {"inputs", "output"}) {
        trees.push_back(BlobFrom(Member(Member(job.body, "cluster"), name)));
      }
      return true;
    }));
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
    for (const Records::Entry& blob : TRY(marks.MarkAll()))
      TRY(fleet.records.Delete(kBlobKind, blob.id));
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
