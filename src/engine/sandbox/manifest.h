#pragma once
#include <functional>

#include "engine/sandbox/snapshots.h"
#include "engine/store/typed.h"

namespace blastcell::sandbox {

struct StoredImage {
  int64_t size = 0;
  std::vector<std::string> layers;
};
BOOST_DESCRIBE_STRUCT(StoredImage, (), (size, layers))

struct StoredDevices {
  uint64_t size = 0;
  std::string layer;
};
BOOST_DESCRIBE_STRUCT(StoredDevices, (), (size, layer))

// A snapshot as it is stored and exported (docs/formats.md): its SnapshotInfo, and the ids of its
// layers.
struct Manifest {
  static constexpr char kKind[] = "snapshot";
  static constexpr int64_t kFormat = 1;

  std::string id;
  std::string sandbox_id;
  std::string parent;
  std::optional<std::vector<std::string>> ancestors;
  std::string keeper;  // The stored and public name of SnapshotInfo::kept_for.
  std::string owner = kUnknownOwner;
  int64_t created_at = 0;
  int64_t expires_at = 0;
  int64_t guest_time = 0;
  uint64_t size_bytes = 0;
  Metadata metadata;
  std::string template_;
  std::string generation;
  std::string arch;
  std::string board;
  uint32_t cpus = 0;
  uint32_t memory_mb = 0;
  bool agent = false;
  std::string kernel;
  std::string initrd;
  std::string kernel_release;
  std::string kernel_arguments;
  std::vector<std::string> env;
  std::string fresh_boot;
  std::string backend;
  std::string backend_version;
  std::vector<std::string> cpu_features;
  std::string network_mode;
  std::vector<std::string> allow;
  int64_t format = kFormat;
  StoredImage memory;
  StoredImage disk;
  StoredDevices devices;

  [[nodiscard]] SnapshotInfo Info() const;
  void SetInfo(const SnapshotInfo& info);
  [[nodiscard]] std::vector<std::string> LayerIds() const;
  static void Annotate(codec::Notes<Manifest>& notes);
};
BOOST_DESCRIBE_STRUCT(Manifest, (),
                      (id, sandbox_id, parent, ancestors, keeper, owner, created_at, expires_at,
                       guest_time, size_bytes, metadata, template_, generation, arch, board, cpus,
                       memory_mb, agent, kernel, initrd, kernel_release, kernel_arguments, env,
                       fresh_boot, backend, backend_version, cpu_features, network_mode, allow,
                       format, memory, disk, devices))

Manifest ManifestOf(const Snapshot& snapshot);
Status CheckManifestFormat(int64_t format);

// The manifest may be hostile.
using LayerOpener = std::function<Expected<image::LayerPtr>(const std::string& id)>;
Expected<std::shared_ptr<Snapshot>> SnapshotFrom(const Manifest& manifest, const LayerOpener& open);

std::vector<image::LayerPtr> LayersOf(const Snapshot& snapshot);  // In the order of LayerIds.
std::vector<std::string> FileIdsOf(const Lineage& lineage);

}  // namespace blastcell::sandbox

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::sandbox::Manifest>();
