#include "engine/sandbox/layer_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/steady_clock.h"
#include "base/stoppable_sleep.h"
#include "engine/sandbox/file_records.h"

namespace blastcell::sandbox {
namespace {

constexpr Millis kWatchTurn = 1s;
constexpr Millis kRecheckTime = 1h;

// No write to the file leaves this as it was: the kernel sets ctime.
std::string StampOf(const image::Layer& layer) {
  struct stat info {};
  if (fstat(layer.fd(), &info) != 0) return "";
  return Cat(info.st_ino, ":", info.st_size, ":", info.st_ctim.tv_sec, ".", info.st_ctim.tv_nsec);
}

store::Change RecordOf(const std::string& id, const std::string& stamp) {
  return store::ChangeOf(id, LayerRecord{id, stamp, BootId()});
}

}  // namespace

void Freed::Delete(const Path& file) {
  struct stat info {};
  if (lstat(file.c_str(), &info) != 0 || unlink(file.c_str()) != 0) return;
  ++files;
  bytes += info.st_blocks * 512;
}

bool LayerFiles::IsId(std::string_view name) { return blastcell::IsId("layer", name); }

image::LayerPtr LayerFiles::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = named_.find(id);
  return found == named_.end() ? nullptr : found->second.layer.lock();
}

Status LayerFiles::AddChecksums(const image::Layer& layer) {
  const Path path = ChecksumsOf(folder_ / layer.id());
  const Fd file = TRY(UnnamedFile(folder_));
  TRY(layer.AddChecksums(file.get()));
  fchmod(file.get(), 0400);
  unlink(path.c_str());  // Of an earlier try.
  return NameFile(file.get(), path);
}

Expected<image::LayerPtr> LayerFiles::Open(const std::string& id) {
  if (image::LayerPtr layer = Find(id)) return layer;
  const std::lock_guard opening(opening_);
  if (image::LayerPtr layer = Find(id)) return layer;
  Fd file = TRY(OpenFile(folder_ / id, O_RDONLY));
  const auto record = store::Read<LayerRecord>(store_, id).value_or(LayerRecord());
  Expected<Fd> checksums = OpenFile(ChecksumsOf(folder_ / id), O_RDONLY);
  // Format 1 of the store had no checksums, so its layers get theirs now.
  const bool is_first_use =
      !checksums && checksums.error().fault == Fault::kNotFound && !record.stamp;
  if (!checksums && !is_first_use) return Failure(checksums.error());
  image::LayerPtr layer =
      TRY(image::Layer::Open(std::move(file), id, is_first_use ? Fd() : std::move(*checksums)));
  Named named{layer, record.stamp.value_or(""), record.boot.value_or("")};
  if (is_first_use) {
    named = {layer, StampOf(*layer), BootId()};
    TRY(AddChecksums(*layer));
    TRY(store_.Commit({RecordOf(id, named.stamp)}));
  }
  const std::lock_guard lock(mutex_);
  named_[id] = std::move(named);
  return layer;
}

Status LayerFiles::Keep(const std::vector<image::LayerPtr>& layers) {
  std::vector<image::LayerPtr> unnamed = layers;
  std::erase_if(unnamed, [&](const auto& layer) { return Exists(folder_ / layer->id()); });
  if (unnamed.empty()) return {};
  std::vector<store::Change> records;
  records.reserve(unnamed.size());
  for (const image::LayerPtr& layer : unnamed) records.push_back(RecordOf(layer->id(), ""));
  TRY(store_.Commit(records));
  records.clear();
  for (const image::LayerPtr& layer : unnamed) {
    TRY(AddChecksums(*layer));
    TRY(NameFile(layer->fd(), folder_ / layer->id()));
    const std::string stamp = StampOf(*layer);
    records.push_back(RecordOf(layer->id(), stamp));
    const std::lock_guard lock(mutex_);
    named_[layer->id()] = {layer, stamp, BootId(), false, false, After(kRecheckTime)};
  }
  return store_.Commit(records);
}

bool LayerFiles::IsTrusted(const image::Layer& layer, bool is_memory) {
  const std::string stamp = StampOf(layer);
  const std::lock_guard lock(mutex_);
  const auto found = named_.find(layer.id());
  if (found == named_.end()) return true;  // It has no name, and so is nobody else's to change.
  Named& named = found->second;
  named.mapped = named.mapped || is_memory;
  named.due = named.due || (is_memory && Now() >= named.next_due);
  // What was in the page cache at the last check may be read from the disk after a restart.
  return !layer.damaged() && named.stamp == stamp && (!is_memory || named.boot == BootId());
}

Status LayerFiles::Verify(const image::Layer& layer, const std::stop_token& stop) {
  std::string stamp = StampOf(layer);
  Status whole = layer.Verify(stop);
  if (stop.stop_requested()) return {};
  if (!whole) stamp.clear();
  std::unique_lock lock(mutex_);
  Named& named = named_[layer.id()];
  const bool is_news = named.stamp != stamp || named.boot != BootId();
  named.stamp = stamp;
  named.boot = BootId();
  named.due = false;
  named.next_due = After(kRecheckTime);
  lock.unlock();
  // If this fails, the next server reads the layer again.
  if (is_news) (void)store_.Commit({RecordOf(layer.id(), stamp)});
  return whole;
}

Status LayerFiles::Check(const image::LayerPtr& layer, bool is_memory) {
  if (IsTrusted(*layer, is_memory)) return {};
  const std::lock_guard verifying(verifying_);
  return IsTrusted(*layer, is_memory) ? Status() : Verify(*layer);
}

Status LayerFiles::Sweep(const std::set<std::string>& needed, Freed& freed) {
  const std::lock_guard opening(opening_);
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(named_, [](const auto& entry) { return entry.second.layer.expired(); });
  }
  std::vector<store::Change> gone;
  for (const LayerRecord& record : TRY(store::ReadAll<LayerRecord>(store_))) {
    const std::string& id = record.id;
    // A layer in use keeps its name, because a deleted file could not be given one again.
    if (needed.contains(id) || Find(id) || !IsId(id)) continue;
    freed.Delete(folder_ / id);
    Freed checksums;  // They count as a part of their layer.
    checksums.Delete(ChecksumsOf(folder_ / id));
    freed.bytes += checksums.bytes;
    gone.push_back({LayerRecord::kKind, id, ""});
  }
  return gone.empty() ? Status() : store_.Commit(gone);
}

void LayerFiles::AddMissingChecksums(const std::stop_token& stop) {
  const auto records = store::ReadAll<LayerRecord>(store_);
  if (!records) return;
  for (const LayerRecord& record : *records) {
    if (stop.stop_requested()) return;
    if (!record.stamp) (void)Open(record.id);  // Its next use reports a failure.
  }
}

void LayerFiles::CheckMapped(const std::stop_token& stop, const Alarm& alarm) {
  std::vector<image::LayerPtr> doubted;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, named] : named_) {
      const image::LayerPtr layer = named.mapped ? named.layer.lock() : nullptr;
      if (!layer || named.stamp.empty()) continue;
      if (named.due || named.stamp != StampOf(*layer)) doubted.push_back(layer);
    }
  }
  for (const image::LayerPtr& layer : doubted) {
    if (const Status whole = Verify(*layer, stop); !whole) alarm(layer->id(), whole.error());
  }
}

void LayerFiles::Watch(Alarm alarm) {
  watcher_ = std::jthread([this, alarm = std::move(alarm)](const std::stop_token& stop) {
    AddMissingChecksums(stop);
    do {
      CheckMapped(stop, alarm);
    } while (SleepUnlessStopped(stop, kWatchTurn));
  });
}

}  // namespace blastcell::sandbox
