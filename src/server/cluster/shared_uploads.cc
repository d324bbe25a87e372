// Uploads that any API server can go on with: each file goes to the bucket as it comes.
#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/relative_name.h"
#include "base/text.h"
#include "server/cluster/shared_runner.h"

namespace blastcell::cluster {
namespace {

constexpr Millis kLifetime = 1h;

Expected<std::vector<Records::Entry>> PartsOf(Fleet& fleet, const std::string& upload) {
  std::vector<Records::Entry> parts;
  TRY(fleet.records.Scan(kUploadPartKind, [&](const Records::Entry& part) {
    if (Text(part.body, "upload") == upload) parts.push_back(part);
    return true;
  }));
  return parts;
}

class BucketUploads final : public jobs::Uploads {
 public:
  BucketUploads(Fleet& fleet, const Path& scratch, uint64_t spare_disk_bytes)
      : Uploads(scratch, spare_disk_bytes), fleet_(fleet), scratch_(scratch) {}

  Expected<std::string> Begin() override {
    if (TRY(fleet_.records.List(kUploadKind)).size() >= kMaxOpen) {
      return Fail(Fault::kBusy, kMaxOpen, " uploads are already open");
    }
    std::string id = NewId("upl");
    TRY(fleet_.records.Swap(kUploadKind, {id}, {{"bytes", 0}, {"entries", 0}}));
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
    return AddPart(id, name, {{"folder", true}});
  }

  Expected<TempFolder> Take(const std::string& id) override {
    if (id.empty()) return Uploads::Take(id);
    const Records::Entry upload = TRY(fleet_.records.Get(kUploadKind, id));
    if (upload.body.is_null()) return Missing(id);
    const std::vector<Records::Entry> parts = TRY(PartsOf(fleet_, id));
    const std::string draft = TRY(Uploads::Begin());
    Status filled;
    for (auto part = parts.begin(); filled && part != parts.end(); ++part) {
      filled = Place(draft, part->body);
    }
    TempFolder folder = TRY(Uploads::Take(draft));
    if (!filled && filled.error().fault != Fault::kBadInput) return Failure(filled.error());
    if (!fleet_.records.Swap(kUploadKind, upload, nullptr)) {
      return Fail(Fault::kConflict, "the upload is in use by another request");
    }
    for (const Records::Entry& part : parts)
      (void)fleet_.records.Swap(kUploadPartKind, part, nullptr);
    TRY(filled);
    return folder;
  }

 private:
  static Failure Missing(const std::string& id) {
    return Fail(Fault::kNotFound, "no upload '", Printable(id.substr(0, 100)), "'");
  }

  Status Count(const std::string& id, int64_t bytes, int64_t entries) {
    TRY(fleet_.records.Update(kUploadKind, id, [&](Json& upload) -> Status {
      if (upload.is_null()) return Missing(id);
      const uint64_t all_bytes = Integer(upload, "bytes") + bytes;
      const uint64_t all_entries = Integer(upload, "entries") + entries;
      upload = {{"bytes", all_bytes}, {"entries", all_entries}};
      if (all_bytes <= kMaxBytes && all_entries <= kMaxEntries) return {};
      return Fail(Fault::kBadInput, "an upload holds at most ", FormatSize(kMaxBytes), ", in ",
                  kMaxEntries, " files and folders");
    }));
    return {};
  }

  Status Store(const std::string& id, const std::string& name, bool executable, const Path& path) {
    const Fd file = TRY(OpenFile(path, O_RDONLY));
    const LeasePtr writing = TRY(fleet_.gate.EnterToWrite());
    Json part = ToJson(TRY(fleet_.chunks.Put(SourceFrom(file.get()), Chunks::Keep::kCached)));
    part["executable"] = executable;
    TRY(WriteGate::Check(*writing));
    return AddPart(id, name, std::move(part));
  }

  Status AddPart(const std::string& id, const std::string& name, Json part) {
    part.update({{"upload", id}, {"name", Base64(name)}});
    return fleet_.records.Put(kUploadPartKind, Cat(id, "-", Sha256(name).substr(0, 32)), part);
  }

  // Through the base class, which knows what a folder of inputs may be.
  Status Place(const std::string& draft, const Json& part) {
    const std::string name = TRY(FromBase64(Text(part, "name")));
    if (Flag(part, "folder")) return Uploads::AddFolder(draft, name);
    const Fd file = TRY(UnnamedFile(scratch_));
    TRY(fleet_.chunks.Get(BlobFrom(part), SinkTo(file.get()), Chunks::Keep::kNo));
    lseek(file.get(), 0, SEEK_SET);
    TRY(Uploads::AddFile(draft, name, Flag(part, "executable"), SourceFrom(file.get())));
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
  const int64_t limit = TRY(fleet.records.ServerTime()) - kLifetime.count();
  const std::vector<Records::Entry> parts = TRY(fleet.records.List(kUploadPartKind));
  std::set<std::string> open;
  for (const Records::Entry& upload : TRY(fleet.records.List(kUploadKind))) {
    if (upload.written_at > limit || !fleet.records.Swap(kUploadKind, upload, nullptr)) {
      open.insert(upload.id);
    }
  }
  for (const Records::Entry& part : parts) {
    if (!open.contains(Text(part.body, "upload")))
      (void)fleet.records.Swap(kUploadPartKind, part, nullptr);
  }
  return {};
}

}  // namespace blastcell::cluster
