#include "engine/sandbox/manifest.h"

#include "base/json.h"
#include "engine/vmm/vmm.h"

namespace blastcell::sandbox {
namespace {

constexpr int kFormat = 1;
constexpr int64_t kMaxImageBytes = int64_t{1} << 40;

Json ToJson(const image::Image& image) {
  Json layers = Json::array();
  for (const image::LayerPtr& layer : image.layers()) layers.push_back(layer->id());
  return {{"size", image.size()}, {"layers", std::move(layers)}};
}

Expected<image::Image> ImageFrom(const Json& json, const LayerOpener& open) {
  const int64_t size = Integer(json, "size", -1);
  const std::vector<std::string> ids = Texts(json, "layers");
  if (size < 0 || size > kMaxImageBytes || size % image::kPage != 0 ||
      ids.size() > 2 * image::Image::kMaxLayers) {
    return Fail(Fault::kBadInput, "an image's size or depth is impossible");
  }
  std::vector<image::LayerPtr> layers;
  layers.reserve(ids.size());
  for (const std::string& id : ids) layers.push_back(TRY(open(id)));
  return image::Image(size, std::move(layers));
}

}  // namespace

Metadata MetadataFrom(const Json& object) {
  Metadata metadata;
  if (!object.is_object()) return metadata;
  for (const auto& [key, value] : object.items()) metadata[key] = Text(object, key);
  return metadata;
}

Json ToJson(const SnapshotInfo& info) {
  const Lineage& lineage = info.lineage;
  return {{"id", info.id},
          {"sandbox_id", info.sandbox_id},
          {"parent", info.parent},
          {"keeper", info.kept_for},
          {"owner", info.owner},
          {"created_at", info.created_at},
          {"expires_at", info.expires_at},
          {"guest_time", info.guest_time},
          {"size_bytes", info.size_bytes},
          {"metadata", info.metadata},
          {"template", lineage.template_name},
          {"generation", lineage.generation},
          {"arch", lineage.machine.arch},
          {"board", lineage.machine.board},
          {"cpus", lineage.machine.cpus},
          {"memory_mb", lineage.machine.memory_mb},
          {"agent", lineage.machine.agent},
          {"kernel", lineage.kernel},
          {"initrd", lineage.initrd},
          {"kernel_release", lineage.kernel_release},
          {"kernel_arguments", lineage.kernel_arguments},
          {"env", lineage.env},
          {"fresh_boot", lineage.fresh_boot},
          {"backend", info.backend},
          {"backend_version", info.backend_version},
          {"cpu_features", info.cpu_features},
          {"network_mode", info.network_mode},
          {"allow", info.allow}};
}

SnapshotInfo SnapshotInfoFrom(const Json& json) {
  return {.id = Text(json, "id"),
          .sandbox_id = Text(json, "sandbox_id"),
          .parent = Text(json, "parent"),
          .kept_for = Text(json, "keeper"),
          .owner = Text(json, "owner", kUnknownOwner),
          .created_at = Integer(json, "created_at"),
          .expires_at = Integer(json, "expires_at"),
          .guest_time = Integer(json, "guest_time"),
          .size_bytes = static_cast<uint64_t>(Integer(json, "size_bytes")),
          .metadata = MetadataFrom(Member(json, "metadata")),
          .lineage = {.template_name = Text(json, "template"),
                      .generation = Text(json, "generation"),
                      .machine = {Text(json, "arch"), Text(json, "board"),
                                  static_cast<uint32_t>(Integer(json, "cpus")),
                                  static_cast<uint32_t>(Integer(json, "memory_mb")),
                                  Flag(json, "agent")},
                      .kernel = Text(json, "kernel"),
                      .initrd = Text(json, "initrd"),
                      .kernel_release = Text(json, "kernel_release"),
                      .kernel_arguments = Text(json, "kernel_arguments"),
                      .env = Texts(json, "env"),
                      .fresh_boot = Text(json, "fresh_boot")},
          .backend = Text(json, "backend"),
          .backend_version = Text(json, "backend_version"),
          .cpu_features = Texts(json, "cpu_features"),
          .network_mode = Text(json, "network_mode"),
          .allow = Texts(json, "allow")};
}

Json ManifestOf(const Snapshot& snapshot) {
  Json manifest = ToJson(snapshot);
  manifest["format"] = kFormat;
  manifest["memory"] = ToJson(snapshot.memory);
  manifest["disk"] = ToJson(snapshot.disk);
  manifest["devices"] = {{"size", snapshot.devices_size}, {"layer", snapshot.devices->id()}};
  return manifest;
}

Expected<std::shared_ptr<Snapshot>> SnapshotFrom(const Json& manifest, const LayerOpener& open) {
  if (Integer(manifest, "format") != kFormat) {
    return Fail(Fault::kBadInput, "the snapshot has format ", Integer(manifest, "format"),
                ", and this release reads format ", kFormat);
  }
  auto snapshot = std::make_shared<Snapshot>();
  static_cast<SnapshotInfo&>(*snapshot) = SnapshotInfoFrom(manifest);
  const vmm::Machine& machine = snapshot->lineage.machine;
  TRY(vmm::Validate(machine));
  snapshot->memory = TRY(ImageFrom(Member(manifest, "memory"), open));
  snapshot->disk = TRY(ImageFrom(Member(manifest, "disk"), open));
  snapshot->devices = TRY(open(Text(Member(manifest, "devices"), "layer")));
  snapshot->devices_size = Integer(Member(manifest, "devices"), "size");
  if (snapshot->memory.size() != uint64_t{machine.memory_mb} << 20 ||
      snapshot->devices_size > vmm::kMaxDeviceState) {
    return Fail(Fault::kBadInput, "the snapshot's parts do not fit its machine");
  }
  return snapshot;
}

std::vector<std::string> LayerIdsIn(const Json& manifest) {
  std::vector<std::string> ids = Texts(Member(manifest, "memory"), "layers");
  for (std::string& id : Texts(Member(manifest, "disk"), "layers")) ids.push_back(std::move(id));
  ids.push_back(Text(Member(manifest, "devices"), "layer"));
  return ids;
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
