#include "engine/sandbox/manifest.h"

#include <algorithm>

#include "engine/vmm/vmm.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::sandbox::Manifest>();

namespace blastcell::sandbox {
namespace {

constexpr int64_t kMaxImageBytes = int64_t{1} << 40;
constexpr std::string_view kKeptForNames[] = {"", "template", "sandbox", "job"};

KeptFor KeptForNamed(std::string_view name) {
  return static_cast<KeptFor>(std::ranges::find(kKeptForNames, name) - std::begin(kKeptForNames));
}

StoredImage StoredImageOf(const image::Image& image) {
  StoredImage stored{static_cast<int64_t>(image.size())};
  for (const image::LayerPtr& layer : image.layers()) stored.layers.push_back(layer->id());
  return stored;
}

Expected<image::Image> ImageFrom(const StoredImage& stored, const LayerOpener& open) {
  if (stored.size < 0 || stored.size > kMaxImageBytes || stored.size % image::kPage != 0 ||
      stored.layers.size() > 2 * image::Image::kMaxLayers) {
    return Fail(Fault::kBadInput, "an image's size or depth is impossible");
  }
  std::vector<image::LayerPtr> layers;
  layers.reserve(stored.layers.size());
  for (const std::string& id : stored.layers) layers.push_back(TRY(open(id)));
  return image::Image(stored.size, std::move(layers));
}

}  // namespace

std::string_view NameOf(KeptFor kept_for) { return kKeptForNames[static_cast<int>(kept_for)]; }

void Manifest::Annotate(codec::Notes<Manifest>& notes) {
  notes(&Manifest::keeper).OneOf({std::begin(kKeptForNames), std::end(kKeptForNames)});
  notes(&Manifest::owner).Defaulted();
  notes(&Manifest::fresh_boot).Defaulted();
}

SnapshotInfo Manifest::Info() const {
  return {.id = id,
          .sandbox_id = sandbox_id,
          .parent = parent,
          .ancestors = ancestors.value_or(std::vector<std::string>()),
          .kept_for = KeptForNamed(keeper),
          .owner = owner,
          .created_at = created_at,
          .expires_at = expires_at,
          .guest_time = guest_time,
          .size_bytes = size_bytes,
          .metadata = metadata,
          .lineage = {.template_name = template_,
                      .generation = generation,
                      .machine = {arch, board, cpus, memory_mb, agent},
                      .kernel = kernel,
                      .initrd = initrd,
                      .kernel_release = kernel_release,
                      .kernel_arguments = kernel_arguments,
                      .env = env,
                      .fresh_boot = fresh_boot},
          .backend = backend,
          .backend_version = backend_version,
          .cpu_features = cpu_features,
          .network_mode = network_mode,
          .allow = allow};
}

void Manifest::SetInfo(const SnapshotInfo& info) {
  const Lineage& lineage = info.lineage;
  id = info.id;
  sandbox_id = info.sandbox_id;
  parent = info.parent;
  ancestors = info.ancestors.empty() ? std::nullopt : std::optional(info.ancestors);
  keeper = NameOf(info.kept_for);
  owner = info.owner;
  created_at = info.created_at;
  expires_at = info.expires_at;
  guest_time = info.guest_time;
  size_bytes = info.size_bytes;
  metadata = info.metadata;
  template_ = lineage.template_name;
  generation = lineage.generation;
  arch = lineage.machine.arch;
  board = lineage.machine.board;
  cpus = lineage.machine.cpus;
  memory_mb = lineage.machine.memory_mb;
  agent = lineage.machine.agent;
  kernel = lineage.kernel;
  initrd = lineage.initrd;
  kernel_release = lineage.kernel_release;
  kernel_arguments = lineage.kernel_arguments;
  env = lineage.env;
  fresh_boot = lineage.fresh_boot;
  backend = info.backend;
  backend_version = info.backend_version;
  cpu_features = info.cpu_features;
  network_mode = info.network_mode;
  allow = info.allow;
}

std::vector<std::string> Manifest::LayerIds() const {
  std::vector<std::string> ids = memory.layers;
  ids.insert(ids.end(), disk.layers.begin(), disk.layers.end());
  ids.push_back(devices.layer);
  return ids;
}

Manifest ManifestOf(const Snapshot& snapshot) {
  Manifest manifest{.memory = StoredImageOf(snapshot.memory),
                    .disk = StoredImageOf(snapshot.disk),
                    .devices = {snapshot.devices_size, snapshot.devices->id()}};
  manifest.SetInfo(snapshot);
  return manifest;
}

Status CheckManifestFormat(int64_t format) {
  if (format == Manifest::kFormat) return {};
  return Fail(Fault::kBadInput, "the snapshot has format ", format,
              ", and this release reads format ", Manifest::kFormat);
}

Expected<std::shared_ptr<Snapshot>> SnapshotFrom(const Manifest& manifest,
                                                 const LayerOpener& open) {
  TRY(CheckManifestFormat(manifest.format));
  auto snapshot = std::make_shared<Snapshot>();
  static_cast<SnapshotInfo&>(*snapshot) = manifest.Info();
  const vmm::Machine& machine = snapshot->lineage.machine;
  TRY(vmm::Validate(machine));
  snapshot->memory = TRY(ImageFrom(manifest.memory, open));
  snapshot->disk = TRY(ImageFrom(manifest.disk, open));
  snapshot->devices = TRY(open(manifest.devices.layer));
  snapshot->devices_size = manifest.devices.size;
  if (snapshot->memory.size() != uint64_t{machine.memory_mb} << 20 ||
      snapshot->devices_size > vmm::kMaxDeviceState) {
    return Fail(Fault::kBadInput, "the snapshot's parts do not fit its machine");
  }
  return snapshot;
}

std::vector<image::LayerPtr> LayersOf(const Snapshot& snapshot) {
  std::vector<image::LayerPtr> layers = snapshot.memory.layers();
  layers.insert(layers.end(), snapshot.disk.layers().begin(), snapshot.disk.layers().end());
  layers.push_back(snapshot.devices);
  return layers;
}

std::vector<std::string> FileIdsOf(const Lineage& lineage) {
  std::vector<std::string> ids = {lineage.kernel, lineage.initrd};
  std::erase(ids, "");
  return ids;
}

}  // namespace blastcell::sandbox
