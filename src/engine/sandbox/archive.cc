// A snapshot as one file. Its parts are the manifest, every layer, the kernel and the initrd.
#include <unistd.h>

#include "engine/sandbox/manifest.h"
#include "engine/sandbox/packer.h"

namespace blastcell::sandbox {
namespace {

constexpr uint64_t kMaxManifest = 1 << 20;
constexpr uint64_t kMaxBootFile = 1 << 30;

// All that a manifest of any format has.
struct Versioned {
  int64_t format = 0;
};
BOOST_DESCRIBE_STRUCT(Versioned, (), (format))

}  // namespace

Status CheckBeforeExport(Snapshots& snapshots, const Snapshot& snapshot) {
  for (const std::string& id : FileIdsOf(snapshot.lineage)) TRY(snapshots.FetchFile(id));
  TRY(snapshots.CheckDisk(snapshot.disk));
  return snapshots.CheckMemory(snapshot);
}

Status PackSnapshot(Snapshots& snapshots, const Snapshot& snapshot, Packer& packer) {
  TRY(packer.AddText(codec::Encode(ManifestOf(snapshot))));
  for (const image::LayerPtr& layer : LayersOf(snapshot)) {
    TRY(packer.AddFile(std::bind_front(&image::Layer::Read, layer), layer->file_size()));
  }
  for (const std::string& id : FileIdsOf(snapshot.lineage)) {
    TRY(packer.AddFile(snapshots.FilePath(id)));
  }
  return packer.Finish();
}

Expected<std::shared_ptr<Snapshot>> UnpackSnapshot(Snapshots& snapshots, Unpacker& unpacker) {
  const std::string text = TRY(unpacker.TakeText(kMaxManifest));
  if (const auto any = codec::Decode<Versioned>(text, "manifest", codec::Unknown::kSkip)) {
    TRY(CheckManifestFormat(any->format));
  }
  const auto manifest = codec::Decode<Manifest>(text, "manifest", codec::Unknown::kSkip);
  if (!manifest) return unpacker.Damaged(manifest.error().message);

  // The file's own ids never name anything here: every part gets a new one.
  uint64_t total = 0;
  auto snapshot = TRY(SnapshotFrom(*manifest, [&](const std::string&) -> Expected<image::LayerPtr> {
    Fd file = TRY(unpacker.TakeFile(snapshots.layer_folder(), uint64_t{1} << 41));
    total += lseek(file.get(), 0, SEEK_END);
    return image::Layer::Open(std::move(file), NewId("layer"));
  }));
  std::vector<std::pair<std::string*, Fd>> boot_files;
  for (std::string* id : {&snapshot->lineage.kernel, &snapshot->lineage.initrd}) {
    if (id->empty()) continue;
    Fd file = TRY(unpacker.TakeFile(snapshots.layer_folder(), kMaxBootFile));
    boot_files.emplace_back(id, std::move(file));
  }
  TRY(unpacker.CheckEnd());
  for (const auto& [id, file] : boot_files) {
    *id = TRY(snapshots.AddFile(Cat("/proc/self/fd/", file.get())));
  }

  snapshot->id = NewId("snap");
  snapshot->size_bytes = total;
  snapshot->expires_at = 0;
  // Nor does a file get to claim a place in this lab, or a way out of it.
  snapshot->sandbox_id = snapshot->parent = snapshot->owner = "";
  snapshot->ancestors.clear();
  snapshot->kept_for = KeptFor::kUser;
  snapshot->allow.clear();
  snapshot->network_mode = snapshot->network_mode == "none" ? "none" : "fake";
  return snapshot;
}

Status ExportSnapshot(Snapshots& snapshots, const Snapshot& snapshot, const Sink& sink) {
  TRY(CheckBeforeExport(snapshots, snapshot));
  Packer packer = TRY(Packer::Begin("snapshot", sink));
  return PackSnapshot(snapshots, snapshot, packer);
}

Expected<std::shared_ptr<Snapshot>> ImportSnapshot(Snapshots& snapshots, const Source& source) {
  Unpacker unpacker = TRY(Unpacker::Begin("snapshot", source));
  return UnpackSnapshot(snapshots, unpacker);
}

}  // namespace blastcell::sandbox
