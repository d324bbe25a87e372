#include "sandbox/snapshots.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <mutex>
#include <set>

#include "base/hash.h"
#include "base/json.h"
#include "sandbox/manifest.h"
#include "sandbox/membership.h"

namespace blastcell::sandbox {
namespace {

constexpr char kKind[] = "snapshot";

void Sweep(const Path& folder, const std::set<std::string>& needed, Freed& freed) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    struct stat status {};
    if (needed.contains(entry.path().filename()) || stat(entry.path().c_str(), &status) != 0 ||
        !std::filesystem::remove(entry.path(), error)) {
      continue;
    }
    ++freed.files;
    freed.bytes += status.st_blocks * 512;
  }
}

}  // namespace

struct Snapshots::State {
  store::Store& store;
  Path layers;
  Path files;
  Depot* depot;
  std::mutex changing;  // Held by whatever adds or deletes files. Taken before `mutex`.
  std::mutex mutex;
  // Layers that have a name on disk and are in use, and snapshots that are open.
  std::map<std::string, std::weak_ptr<const image::Layer>> named;
  std::map<std::string, std::weak_ptr<const Snapshot>> open;
  std::set<std::string> pinned_files;

  Expected<image::LayerPtr> OpenLayer(const std::string& id) {
    if (image::LayerPtr layer = named[id].lock()) return layer;
    Fd file = TRY(OpenFile(layers / id, O_RDONLY));
    image::LayerPtr layer = TRY(image::Layer::Open(std::move(file), id));
    named[id] = layer;
    return layer;
  }
};

Snapshots::Snapshots(std::unique_ptr<State> state) : state_(std::move(state)) {}
Snapshots::~Snapshots() = default;

Expected<std::unique_ptr<Snapshots>> Snapshots::Open(const Path& home, store::Store& store,
                                                     Depot* depot) {
  std::unique_ptr<State> state(new State{store, home / "layers", home / "files", depot});
  TRY(MakeFolders(state->layers));
  TRY(MakeFolders(state->files));
  return std::unique_ptr<Snapshots>(new Snapshots(std::move(state)));
}

Status Snapshots::Keep(const SnapshotPtr& snapshot, std::vector<store::Change> also) {
  also.push_back({kKind, snapshot->id, Dump(ManifestOf(*snapshot))});
  if (state_->depot != nullptr) {
    std::vector<Path> files;
    for (const std::string& id : FileIdsOf(snapshot->lineage)) files.push_back(FilePath(id));
    const auto held = TRY(state_->depot->Publish(LayersOf(*snapshot), files));
    return state_->store.Commit(also);
  }
  const std::lock_guard changing(state_->changing);
  for (const image::LayerPtr& layer : LayersOf(*snapshot)) {
    const Path path = state_->layers / layer->id();
    if (Exists(path)) continue;
    TRY(NameFile(layer->fd(), path));
    const std::lock_guard lock(state_->mutex);
    state_->named[layer->id()] = layer;
  }
  TRY(state_->store.Commit(also));
  const std::lock_guard lock(state_->mutex);
  state_->open[snapshot->id] = snapshot;
  return {};
}

Expected<SnapshotPtr> Snapshots::Get(const std::string& id) {
  std::unique_lock lock(state_->mutex);
  const auto found = state_->open.find(id);
  SnapshotPtr snapshot = found == state_->open.end() ? nullptr : found->second.lock();
  if (state_->depot != nullptr) {
    lock.unlock();
    const Json manifest = TRY(state_->store.Get(kKind, id));
    auto opened = SnapshotFrom(manifest, std::bind_front(&Depot::OpenLayer, state_->depot));
    // Only if it is still there now that its layers are open can none of them be collected.
    TRY(state_->store.Get(kKind, id));
    if (!opened)
      return Fail(Fault::kLab, "cannot open snapshot ", id, ": ", opened.error().message);
    snapshot = *opened;
    lock.lock();
  } else if (!snapshot) {
    const Json manifest = TRY(state_->store.Get(kKind, id));
    auto opened = SnapshotFrom(manifest, std::bind_front(&State::OpenLayer, state_.get()));
    if (!opened) return Fail(Fault::kLab, "snapshot ", id, " is damaged: ", opened.error().message);
    state_->open[id] = snapshot = *opened;
  }
  if (snapshot->expires_at != 0 && snapshot->expires_at <= WallMillis()) {
    return Fail(Fault::kNotFound, "snapshot ", id, " has expired");
  }
  for (const std::string& file : FileIdsOf(snapshot->lineage)) state_->pinned_files.insert(file);
  return snapshot;
}

Expected<std::vector<SnapshotInfo>> Snapshots::List() {
  std::vector<SnapshotInfo> all;
  for (const Json& manifest : TRY(state_->store.List(kKind, {}))) {
    all.push_back(SnapshotInfoFrom(manifest));
  }
  return all;
}

Status Snapshots::Remove(const std::string& id, std::vector<store::Change> also) {
  const std::lock_guard lock(state_->mutex);
  TRY(state_->store.Get(kKind, id));
  also.push_back({kKind, id, ""});
  TRY(state_->store.Commit(also));
  state_->open.erase(id);
  return {};
}

Expected<Freed> Snapshots::Collect() {
  const std::lock_guard changing(state_->changing);
  Freed freed;
  std::set<std::string> needed;
  for (const Json& manifest : TRY(state_->store.List(kKind, {}))) {
    const SnapshotInfo info = SnapshotInfoFrom(manifest);
    if (info.expires_at != 0 && info.expires_at <= WallMillis() && Remove(info.id)) {
      ++freed.snapshots;
      continue;
    }
    for (const std::string& id : LayerIdsIn(manifest)) needed.insert(id);
    for (const std::string& id : FileIdsOf(info.lineage)) needed.insert(id);
  }
  {
    // A layer in use keeps its name, because a deleted file could not be given one again.
    const std::lock_guard lock(state_->mutex);
    const auto unused = [](const auto& entry) { return entry.second.expired(); };
    std::erase_if(state_->named, unused);
    std::erase_if(state_->open, unused);
    for (const auto& [id, layer] : state_->named) needed.insert(id);
    needed.insert(state_->pinned_files.begin(), state_->pinned_files.end());
  }
  Sweep(state_->layers, needed, freed);
  Sweep(state_->files, needed, freed);
  return freed;
}

Expected<std::string> Snapshots::AddFile(const Path& file) {
  const std::string id = TRY(Sha256OfFile(file));
  const std::lock_guard changing(state_->changing);
  if (!Exists(FilePath(id))) {
    const Fd source = TRY(OpenFile(file, O_RDONLY));
    const Fd copy = TRY(UnnamedFile(state_->files));
    TRY(Pump(SourceFrom(source.get()), SinkTo(copy.get())));
    fchmod(copy.get(), 0444);  // A jail's user reads it through a bind mount.
    TRY(NameFile(copy.get(), FilePath(id)));
  }
  const std::lock_guard lock(state_->mutex);
  state_->pinned_files.insert(id);
  return id;
}

Path Snapshots::FilePath(const std::string& id) const {
  return id.empty() ? Path() : state_->files / id;
}

Status Snapshots::FetchFile(const std::string& id) {
  if (state_->depot == nullptr || id.empty() || Exists(FilePath(id))) return {};
  const Fd copy = TRY(UnnamedFile(state_->files));
  TRY(state_->depot->FetchFile(id, SinkTo(copy.get())));
  return AddFile(Cat("/proc/self/fd/", copy.get())).map([](const std::string&) {});
}

Depot* Snapshots::depot() const { return state_->depot; }

const Path& Snapshots::layer_folder() const { return state_->layers; }

}  // namespace blastcell::sandbox
