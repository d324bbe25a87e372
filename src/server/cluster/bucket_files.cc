#include "server/cluster/bucket_files.h"

#include <fcntl.h>

#include "base/hash.h"
#include "engine/sandbox/manifest.h"

namespace blastcell::cluster {
namespace {

constexpr size_t kMaxRecent = 128;
constexpr Millis kFirstSteps = 2s;  // After the agent's answer; they belong to the working set.

// What a streamed layer needs for as long as it is open.
struct Streamed {
  std::unique_ptr<vmm::FileServer::Folder> folder;
  std::shared_ptr<RemoteLayer> remote;
};

Source SourceOf(const image::LayerPtr& layer) {
  return [layer, at = uint64_t{0}](std::span<char> into) mutable -> Expected<size_t> {
    const size_t count = std::min<uint64_t>(into.size(), layer->file_size() - at);
    TRY(layer->Read(at, into.first(count)));
    at += count;
    return count;
  };
}

}  // namespace

void BucketFiles::ServeGuests(bool stream, Path scratch, Lose lose) {
  scratch_ = std::move(scratch);
  lose_ = std::move(lose);
  if (!stream) return;
  if (auto files = vmm::FileServer::Start()) {
    files_ = std::move(*files);
  } else {
    Log("warning: snapshots will be downloaded whole before they run: ", files.error().message);
  }
}

Expected<BlobRecord> BucketFiles::RecordOf(const std::string& id) {
  std::optional<BlobRecord> record = TRY(records_.Get<BlobRecord>(id)).value;
  if (!record) return Fail(Fault::kLab, id, " is not in the bucket");
  return std::move(*record);
}

Status BucketFiles::Upload(const std::string& id, const std::function<Expected<Blob>()>& put) {
  if (TRY(records_.Get<BlobRecord>(id)).value) return {};
  const Blob blob = TRY(put());
  return records_.Put(id, BlobRecord{blob});
}

Expected<std::shared_ptr<void>> BucketFiles::Publish(const std::vector<image::LayerPtr>& layers,
                                                     const std::vector<Path>& files) {
  const LeasePtr writing = TRY(gate_.EnterToWrite());
  for (const image::LayerPtr& layer : layers) {
    TRY(Upload(layer->id(), [&] { return chunks_.Put(SourceOf(layer), Chunks::Keep::kCached); }));
    const std::lock_guard lock(mutex_);
    if (Open& open = open_[layer->id()]; open.layer.expired()) open = {layer};
    Touch(layer->id(), layer);
  }
  for (const Path& path : files) {
    TRY(Upload(path.filename(), [&]() -> Expected<Blob> {
      const Fd file = TRY(OpenFile(path, O_RDONLY));
      return chunks_.Put(SourceFrom(file.get()), Chunks::Keep::kNo);
    }));
  }
  TRY(WriteGate::Check(*writing));
  return writing;
}

Status BucketFiles::FetchFile(const std::string& id, const Sink& sink) {
  const BlobRecord record = TRY(RecordOf(id));
  return chunks_.Get(record, sink, Chunks::Keep::kNo);
}

Status BucketFiles::Pin() {
  const std::lock_guard pinning(pinning_);
  if (pins_ && pins_->Held()) return pins_->Renew();
  pins_ = TRY(leases_.Take<PinsRecord>(NewId("pins"), [this] {
    const std::lock_guard lock(mutex_);
    std::erase_if(open_, [](const auto& entry) { return entry.second.layer.expired(); });
    std::set<std::string> ids(pinned_.begin(), pinned_.end());
    for (const auto& [id, open] : open_) ids.insert(id);
    return PinsRecord{.blobs = {ids.begin(), ids.end()}};
  }));
  return {};
}

Expected<image::LayerPtr> BucketFiles::OpenWhole(const std::string& id, const Blob& blob) {
  const Fd file = TRY(UnnamedFile(scratch_));
  TRY(chunks_.Get(blob, SinkTo(file.get()), Chunks::Keep::kNo));
  Fd reader = TRY(OpenFile(Cat("/proc/self/fd/", file.get()), O_RDONLY));
  return image::Layer::Open(std::move(reader), id);
}

Expected<image::LayerPtr> BucketFiles::OpenLazily(const std::string& id, const Blob& blob,
                                                  Open& open) {
  std::vector<std::string> hashes = TRY(chunks_.HashesOf(blob));
  const auto streamed = std::make_shared<Streamed>();
  open.remote = streamed->remote = std::make_shared<RemoteLayer>(
      chunks_, blob, std::move(hashes), [this, id](const Error& error) { Lost(id, error); });
  Fd file;
  if (files_) {
    streamed->folder = files_->NewFolder();
    streamed->folder->Add("layer", streamed->remote);
    file = TRY(streamed->folder->Open("layer"));
  }
  return image::Layer::OpenRemote(
      [streamed](uint64_t at, std::span<char> into) { return streamed->remote->Read(at, into); },
      blob.size, std::move(file), id);
}

Expected<image::LayerPtr> BucketFiles::OpenLayer(const std::string& id) {
  std::unique_lock lock(mutex_);
  if (image::LayerPtr layer = open_[id].layer.lock()) return layer;
  const auto pin = pinned_.insert(id);
  lock.unlock();
  Open open;
  auto layer = [&]() -> Expected<image::LayerPtr> {
    TRY(Pin());
    const BlobRecord record = TRY(RecordOf(id));
    if (record.working_set) open.working_set = *record.working_set;
    const bool whole = lose_ && !files_;
    return whole ? OpenWhole(id, record) : OpenLazily(id, record, open);
  }();
  lock.lock();
  pinned_.erase(pin);
  if (!layer) return layer;
  if (image::LayerPtr sooner = open_[id].layer.lock()) return sooner;
  open.layer = *layer;
  open_[id] = std::move(open);
  return layer;
}

void BucketFiles::Lost(const std::string& id, const Error& error) {
  {
    const std::lock_guard lock(mutex_);
    losses_ = open_[id].losses = {losses_.count + 1, error.message};
  }
  Log(error.message);
  if (lose_) lose_(id, error.message);
}

void BucketFiles::LearnWorkingSet(const std::string& id, RemoteLayer& remote,
                                  const std::shared_future<void>& answered) {
  answered.wait();
  std::this_thread::sleep_for(kFirstSteps);
  const std::vector<uint64_t> chunks = remote.EndRecording();
  if (chunks.empty()) return;
  (void)records_.Update<BlobRecord>(id, [&](std::optional<BlobRecord>& record) {
    if (record && !record->working_set) record->working_set = chunks;
    return Status();
  });
}

Expected<std::function<Status()>> BucketFiles::Stream(const sandbox::Snapshot& snapshot) {
  // Its destruction tells the recorders that the restore is over.
  const auto restoring = std::make_shared<std::promise<void>>();
  const std::shared_future<void> answered = restoring->get_future();
  std::vector<std::string> ids;
  std::unique_lock lock(mutex_);
  Touch(snapshot.lineage.template_name, nullptr);
  for (const image::LayerPtr& layer : sandbox::LayersOf(snapshot)) {
    const auto found = open_.find(ids.emplace_back(layer->id()));
    if (found == open_.end()) continue;
    Touch(layer->id(), layer);
    const auto remote = found->second.remote.lock();
    if (!remote || !remote->BeginRecording()) continue;
    std::thread([this, remote, answered, id = layer->id(), known = found->second.working_set] {
      if (known.empty()) return LearnWorkingSet(id, *remote, answered);
      remote->EndRecording();
      remote->Prefetch(known);
    }).detach();
  }
  const size_t pins_before = pinned_.size();
  for (const std::string& id : sandbox::FileIdsOf(snapshot.lineage)) {
    if (!pinned_.contains(id)) pinned_.insert(id);
  }
  const bool pins_grew = pinned_.size() > pins_before;
  const uint64_t losses_before = losses_.count;
  lock.unlock();
  if (pins_grew) TRY(Pin());
  return [this, ids, losses_before, restoring]() -> Status {
    const std::lock_guard checking(mutex_);
    for (const std::string& id : ids) {
      const Losses& lost = open_[id].losses;
      if (lost.count > losses_before) return Fail(Fault::kLab, lost.last);
    }
    return {};
  };
}

void BucketFiles::Touch(const std::string& name, image::LayerPtr layer) {
  std::erase_if(recent_, [&](const Use& use) { return use.name == name; });
  recent_.push_back({name, Now(), std::move(layer)});
  if (recent_.size() > kMaxRecent) recent_.pop_front();
}

Status BucketFiles::DropIdle(Millis age) {
  std::vector<image::LayerPtr> idle;
  std::unique_lock lock(mutex_);
  for (Use& use : recent_) {
    if (use.layer && Now() - use.time >= age) idle.push_back(std::move(use.layer));
  }
  lock.unlock();
  idle.clear();
  return age == 0ms ? Pin() : Status();
}

std::vector<std::string> BucketFiles::Warm() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  names.reserve(recent_.size());
  for (const Use& use : recent_) names.push_back(use.name);
  return names;
}

BucketFiles::Losses BucketFiles::losses() {
  const std::lock_guard lock(mutex_);
  return losses_;
}

}  // namespace blastcell::cluster
