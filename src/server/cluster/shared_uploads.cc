#include "server/cluster/shared_uploads.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/relative_name.h"
#include "base/text.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kUploadLifetime = 1h;

// An open upload, with what it holds so far.
struct UploadRecord {
  static constexpr char kKind[] = "upload";

  uint64_t bytes = 0;
  uint64_t entries = 0;
};
BOOST_DESCRIBE_STRUCT(UploadRecord, (), (bytes, entries))

Expected<std::vector<Stored<UploadPart>>> PartsOf(Fleet& fleet, const std::string& upload) {
  std::vector<Stored<UploadPart>> parts;
  TRY(fleet.records.Scan<UploadPart>([&](const Stored<UploadPart>& part) {
    if (part.value->upload == upload) parts.push_back(part);
    return true;
  }));
  return parts;
}

class BucketUploads final : public jobs::Uploads {
 public:
  BucketUploads(Fleet& fleet, const Path& scratch, uint64_t spare_disk_bytes)
      : Uploads(scratch, spare_disk_bytes), fleet_(fleet), scratch_(scratch) {}

  Expected<std::string> Begin() override {
    if (TRY(fleet_.records.ListEntries(UploadRecord::kKind)).size() >= kMaxOpen) {
      return Fail(Fault::kBusy, kMaxOpen, " uploads are already open");
    }
    std::string id = NewId("upl");
    TRY(fleet_.records.Swap({id}, UploadRecord()));
    return id;
  }

  Expected<uint64_t> AddFile(const std::string& id, const std::string& name, bool executable,
                             const Source& source) override {
    TRY(Count(id, 0, 0));  // It exists, and is in use.
    TRY(CheckRelativeName(name));
    // Spooled first, so that a slow client does not keep the collector out.
    const std::string draft = TRY(Uploads::Begin());
    const auto size = Uploads::AddFile(draft, "file", false, source);
    const TempFolder spool = TRY(Uploads::Take(draft));
    const auto bytes = static_cast<int64_t>(TRY(size));
    TRY(Count(id, bytes, 1));
    const Status stored = Store(id, name, executable, spool.path() / "file");
    if (stored) return size;
    (void)Count(id, -bytes, -1);  // It can be sent again.
    return Failure(stored.error());
  }

  Status AddFolder(const std::string& id, const std::string& name) override {
    TRY(Count(id, 0, 1));
    TRY(CheckRelativeName(name));
    return AddPart(id, name, {.folder = true});
  }

  Expected<TempFolder> Take(const std::string& id) override {
    if (id.empty()) return Uploads::Take(id);
    const auto upload = TRY(fleet_.records.Get<UploadRecord>(id));
    if (!upload.value) return Missing(id);
    const std::vector<Stored<UploadPart>> parts = TRY(PartsOf(fleet_, id));
    const std::string draft = TRY(Uploads::Begin());
    Status filled;
    for (auto part = parts.begin(); filled && part != parts.end(); ++part) {
      filled = Place(draft, *part->value);
    }
    TempFolder folder = TRY(Uploads::Take(draft));
    if (!filled && filled.error().fault != Fault::kBadInput) return Failure(filled.error());
    if (!fleet_.records.Erase(UploadRecord::kKind, upload)) {
      return Fail(Fault::kConflict, "the upload is in use by another request");
    }
    for (const Stored<UploadPart>& part : parts)
      (void)fleet_.records.Erase(UploadPart::kKind, part);
    TRY(filled);
    return folder;
  }

 private:
  static Failure Missing(const std::string& id) {
    return Fail(Fault::kNotFound, "no upload '", Printable(id.substr(0, 100)), "'");
  }

  Status Count(const std::string& id, int64_t bytes, int64_t entries) {
    TRY(fleet_.records.Update<UploadRecord>(id, [&](std::optional<UploadRecord>& upload) -> Status {
      if (!upload) return Missing(id);
      upload->bytes += bytes;
      upload->entries += entries;
      if (upload->bytes <= kMaxBytes && upload->entries <= kMaxEntries) return {};
      return Fail(Fault::kBadInput, "an upload holds at most ", FormatSize(kMaxBytes), ", in ",
                  kMaxEntries, " files and folders");
    }));
    return {};
  }

  Status Store(const std::string& id, const std::string& name, bool executable, const Path& path) {
    const Fd file = TRY(OpenFile(path, O_RDONLY));
    const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
    const Blob blob = TRY(fleet_.chunks.Put(SourceFrom(file.get()), Chunks::Keep::kCached));
    TRY(WriteGate::Check(*writing));
    return AddPart(id, name, {.size = blob.size, .hash = blob.hash, .executable = executable});
  }

  Status AddPart(const std::string& id, const std::string& name, UploadPart part) {
    part.upload = id;
    part.name = Base64(name);
    return fleet_.records.Put(Cat(id, "-", Sha256(name).substr(0, 32)), part);
  }

  // Through the base class, which knows what a folder of inputs may be.
  Status Place(const std::string& draft, const UploadPart& part) {
    const std::string name = TRY(FromBase64(part.name));
    if (part.folder.value_or(false)) return Uploads::AddFolder(draft, name);
    const Fd file = TRY(UnnamedFile(scratch_));
    TRY(fleet_.chunks.Get(part.blob(), SinkTo(file.get()), Chunks::Keep::kNo));
    lseek(file.get(), 0, SEEK_SET);
    TRY(Uploads::AddFile(draft, name, part.executable.value_or(false), SourceFrom(file.get())));
    return {};
  }

  Fleet& fleet_;
  const Path scratch_;
};

}  // namespace

std::unique_ptr<jobs::Uploads> SharedUploads(Fleet& fleet, const Path& scratch,
                                             uint64_t spare_disk_bytes) {
  return std::make_unique<BucketUploads>(fleet, scratch, spare_disk_bytes);
}

Status DropStaleUploads(Fleet& fleet) {
  const int64_t limit = TRY(fleet.records.ServerTime()) - kUploadLifetime.count();
  const std::vector<Stored<UploadPart>> parts = TRY(fleet.records.List<UploadPart>());
  std::set<std::string> open;
  for (const Records::Entry& upload : TRY(fleet.records.ListEntries(UploadRecord::kKind))) {
    if (upload.written_at > limit || !fleet.records.Erase(UploadRecord::kKind, upload)) {
      open.insert(upload.id);
    }
  }
  for (const Stored<UploadPart>& part : parts) {
    if (!open.contains(part.value->upload)) (void)fleet.records.Erase(UploadPart::kKind, part);
  }
  return {};
}

}  // namespace blastcell::cluster
