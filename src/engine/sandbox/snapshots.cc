#include "engine/sandbox/snapshots.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <set>

#include "base/hash.h"
#include "base/steady_clock.h"
#include "engine/sandbox/file_records.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/membership.h"

namespace blastcell::sandbox {
namespace {

std::vector<std::string> NamesIn(const Path& folder, bool (*fits)(std::string_view)) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (fits(entry.path().filename().native())) names.push_back(entry.path().filename());
  }
  return names;
}

bool HasExpired(const SnapshotInfo& info) {
  return info.expires_at != 0 && info.expires_at <= SteadyMillis();
}

}  // namespace

struct Snapshots::State {
  store::Store& store;
  LayerFiles layers;
  Path files;
  SharedFiles* shared_files;
  std::mutex changing;  // Held by whatever adds or deletes files. Taken before `mutex`.
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<const Snapshot>> open;
  std::set<std::string> pinned_files;

  // Format 1 of the store did not record its files, and left no others in their folders.
  Status RecordOlderFiles() {
    if (shared_files != nullptr || !store.Has(store::kMigrationKind, "files")) return {};
    std::vector<store::Change> changes = {{store::kMigrationKind, "files", ""}};
    for (const std::string& id : NamesIn(layers.folder(), LayerFiles::IsId)) {
      changes.push_back(store::ChangeOf(id, LayerRecord{id}));
    }
    for (const std::string& id : NamesIn(files, IsSha256)) {
      changes.push_back(store::ChangeOf(id, BootFileRecord{id}));
    }
    return store.Commit(changes);
  }

  Status SweepFiles(const std::set<std::string>& needed, Freed& freed) {
    if (shared_files != nullptr) {  // They are copies of the shared ones.
      for (const std::string& id : NamesIn(files, IsSha256)) {
        if (!needed.contains(id)) freed.Delete(files / id);
      }
      return {};
    }
    for (const auto& [id] : TRY(store::ReadAll<BootFileRecord>(store))) {
      if (needed.contains(id) || !IsSha256(id)) continue;
      freed.Delete(files / id);
      TRY(store.Delete(BootFileRecord::kKind, id));
    }
    return {};
  }
};

Snapshots::Snapshots(std::unique_ptr<State> state) : state_(std::move(state)) {}
Snapshots::~Snapshots() = default;

Expected<std::unique_ptr<Snapshots>> Snapshots::Open(const Path& home, store::Store& store,
                                                     SharedFiles* shared_files) {
  std::unique_ptr<State> state(
      new State{store, {home / "layers", store}, home / "files", shared_files});
  TRY(MakeFolders(state->layers.folder()));
  TRY(MakeFolders(state->files));
  TRY(state->RecordOlderFiles());
  return std::unique_ptr<Snapshots>(new Snapshots(std::move(state)));
}

Status Snapshots::Keep(const SnapshotPtr& snapshot, std::vector<store::Change> also) {
  also.push_back(store::ChangeOf(snapshot->id, ManifestOf(*snapshot)));
  if (state_->shared_files != nullptr) {
    std::vector<Path> files;
    for (const std::string& id : FileIdsOf(snapshot->lineage)) files.push_back(FilePath(id));
    const auto held = TRY(state_->shared_files->Publish(LayersOf(*snapshot), files));
    return state_->store.Commit(also);
  }
  const std::lock_guard changing(state_->changing);
  TRY(state_->layers.Keep(LayersOf(*snapshot)));
  TRY(state_->store.Commit(also));
  const std::lock_guard lock(state_->mutex);
  state_->open[snapshot->id] = snapshot;
  return {};
}

Expected<SnapshotPtr> Snapshots::Get(const std::string& id) {
  std::unique_lock lock(state_->mutex);
  const auto found = state_->open.find(id);
  SnapshotPtr snapshot = found == state_->open.end() ? nullptr : found->second.lock();
  if (state_->shared_files != nullptr) {
    lock.unlock();
    const auto manifest = TRY(store::Read<Manifest>(state_->store, id));
    auto opened =
        SnapshotFrom(manifest, std::bind_front(&SharedFiles::OpenLayer, state_->shared_files));
    // Only if it is still there now that its layers are open can none of them be collected.
    TRY(store::Read<Manifest>(state_->store, id));
    if (!opened)
      return Fail(Fault::kLab, "cannot open snapshot ", id, ": ", opened.error().message);
    snapshot = *opened;
    lock.lock();
  } else if (!snapshot) {
    const auto manifest = TRY(store::Read<Manifest>(state_->store, id));
    auto opened = SnapshotFrom(manifest, std::bind_front(&LayerFiles::Open, &state_->layers));
    if (!opened) return Fail(Fault::kLab, "snapshot ", id, " is damaged: ", opened.error().message);
    state_->open[id] = snapshot = *opened;
  }
  if (HasExpired(*snapshot)) return Fail(Fault::kNotFound, "snapshot ", id, " has expired");
  for (const std::string& file : FileIdsOf(snapshot->lineage)) state_->pinned_files.insert(file);
  return snapshot;
}

Expected<std::vector<SnapshotInfo>> Snapshots::List() {
  std::vector<SnapshotInfo> all;
  for (const Manifest& manifest : TRY(store::ReadAll<Manifest>(state_->store))) {
    all.push_back(manifest.Info());
  }
  return all;
}

Status Snapshots::Remove(const std::string& id, std::vector<store::Change> also) {
  const std::lock_guard lock(state_->mutex);
  const auto manifest = store::Read<Manifest>(state_->store, id);
  // One whose record is damaged can go too.
  if (!manifest && manifest.error().fault != Fault::kConflict) return Failure(manifest.error());
  also.push_back({Manifest::kKind, id, ""});
  TRY(state_->store.Commit(also));
  state_->open.erase(id);
  return {};
}

Status Snapshots::Change(const std::string& id, const std::function<void(SnapshotInfo&)>& change,
                         std::vector<store::Change> also) {
  const std::lock_guard lock(state_->mutex);
  auto manifest = TRY(store::Read<Manifest>(state_->store, id));
  SnapshotInfo info = manifest.Info();
  change(info);
  manifest.SetInfo(info);
  also.push_back(store::ChangeOf(id, manifest));
  TRY(state_->store.Commit(also));
  state_->open.erase(id);
  return {};
}

Status Snapshots::CheckDisk(const image::Image& disk) {
  for (const image::LayerPtr& layer : disk.layers()) TRY(state_->layers.Check(layer, false));
  return {};
}

Status Snapshots::CheckMemory(const Snapshot& snapshot) {
  for (const image::LayerPtr& layer : snapshot.memory.layers()) {
    TRY(state_->layers.Check(layer, true));
  }
  return state_->layers.Check(snapshot.devices, false);
}

Expected<Freed> Snapshots::Collect() {
  const std::lock_guard changing(state_->changing);
  Freed freed;
  const auto manifests = store::ReadAll<Manifest>(state_->store, {.strict = true});
  if (!manifests && manifests.error().fault == Fault::kConflict) {
    freed.notes.push_back("no layer was freed, as it may be needed: " + manifests.error().message);
    return freed;
  }
  if (!manifests) return Failure(manifests.error());
  std::set<std::string> needed;
  for (const Manifest& manifest : *manifests) {
    const SnapshotInfo info = manifest.Info();
    if (HasExpired(info) && Remove(info.id)) {
      ++freed.snapshots;
      continue;
    }
    for (const std::string& id : manifest.LayerIds()) needed.insert(id);
    for (const std::string& id : FileIdsOf(info.lineage)) needed.insert(id);
  }
  {
    const std::lock_guard lock(state_->mutex);
    std::erase_if(state_->open, [](const auto& entry) { return entry.second.expired(); });
    needed.insert(state_->pinned_files.begin(), state_->pinned_files.end());
  }
  if (state_->shared_files == nullptr) TRY(state_->layers.Sweep(needed, freed));
  TRY(state_->SweepFiles(needed, freed));
  return freed;
}

Expected<std::string> Snapshots::AddFile(const Path& file) {
  const std::string id = TRY(Sha256OfFile(file));
  const std::lock_guard changing(state_->changing);
  if (Sha256OfFile(FilePath(id)).value_or("") != id) {
    const Fd source = TRY(OpenFile(file, O_RDONLY));
    const Fd copy = TRY(UnnamedFile(state_->files));
    TRY(Pump(SourceFrom(source.get()), SinkTo(copy.get())));
    fchmod(copy.get(), 0444);  // A jail's user reads it through a bind mount.
    if (state_->shared_files == nullptr) TRY(store::Write(state_->store, id, BootFileRecord{id}));
    unlink(FilePath(id).c_str());  // A damaged copy.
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
  if (id.empty() || Sha256OfFile(FilePath(id)).value_or("") == id) return {};
  if (state_->shared_files == nullptr) {
    return Fail(Fault::kLab, "the kernel or initrd ", FilePath(id),
                " is damaged or missing; run `blastcell check`");
  }
  const Fd copy = TRY(UnnamedFile(state_->files));
  TRY(state_->shared_files->FetchFile(id, SinkTo(copy.get())));
  return AddFile(Cat("/proc/self/fd/", copy.get())).map([](const std::string&) {});
}

SharedFiles* Snapshots::shared_files() const { return state_->shared_files; }

const Path& Snapshots::layer_folder() const { return state_->layers.folder(); }

LayerFiles& Snapshots::layer_files() { return state_->layers; }

}  // namespace blastcell::sandbox
