#include <zstd.h>

#include "base/hash.h"
#include "codec/json.h"
#include "engine/sandbox/launcher.h"
#include "engine/sandbox/manifest.h"
#include "tests/unit/support.h"

namespace blastcell::sandbox {
namespace {

constexpr std::string_view kHeading = "blastcell snapshot 1\n";

class Archive : public testing::Test {
 protected:
  Archive() {
    const Path& layers = snapshots->layer_folder();
    original.id = "snap_original";
    original.kept_for = KeptFor::kTemplate;
    original.allow = {"way-out.example:443"};
    original.lineage.machine.memory_mb = 16;
    Must(WriteFile(folder.path() / "kernel", "a kernel"));
    original.lineage.kernel = Must(snapshots->AddFile(folder.path() / "kernel"));
    original.memory = image::Image(16 << 20, {Must(StoreDevices("memory", layers))});
    original.disk = image::Image(1 << 20, {Must(StoreDevices("disk", layers))});
    original.devices = Must(StoreDevices("devices", layers));
    original.devices_size = 7;
    Must(ExportSnapshot(*snapshots, original, [this](std::string_view bytes) -> Status {
      file += bytes;
      return {};
    }));
  }

  Expected<std::shared_ptr<Snapshot>> Import(const std::string& bytes) {
    return ImportSnapshot(*snapshots, SourceFrom(bytes));
  }

  // What an attacker would make: another manifest, under a checksum that is right.
  std::string Forge(const std::string& pointer, const Json& value) {
    std::string plain(1 << 20, '\0');
    plain.resize(ZSTD_decompress(plain.data(), plain.size(), &file[kHeading.size()],
                                 file.size() - kHeading.size()) -
                 64);
    Json manifest = codec::ToJson(ManifestOf(original));
    plain.erase(0, 8 + Dump(manifest).size());
    manifest[Json::json_pointer(pointer)] = value;
    plain = Cat(BytesOf(uint64_t{Dump(manifest).size()}), Dump(manifest), plain);
    plain += Sha256(plain);
    std::string packed(1 << 20, '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
    return Cat(kHeading, packed);
  }

  TempFolder folder = TestFolder();
  std::unique_ptr<store::Store> store = Must(store::OpenSqlite(folder.path() / "db"));
  std::unique_ptr<Snapshots> snapshots = Must(Snapshots::Open(folder.path(), *store));
  Snapshot original;
  std::string file;
};

TEST_F(Archive, CarriesTheContentButNoRights) {
  std::shared_ptr<Snapshot> imported = Must(Import(file));
  const std::string id = imported->id;
  Must(snapshots->Keep(imported));
  imported.reset();
  Must(snapshots->Collect());

  const SnapshotPtr copy = Must(snapshots->Get(id));
  std::string text(6, '\0');
  Must(copy->memory.Read(0, text));
  EXPECT_EQ(text, "memory");
  EXPECT_EQ(Must(LoadDevices(*copy)), "devices");
  EXPECT_EQ(Must(ReadFile(snapshots->FilePath(copy->lineage.kernel))), "a kernel");
  EXPECT_NE(id, original.id);
  EXPECT_EQ(copy->kept_for, KeptFor::kUser);
  EXPECT_TRUE(copy->allow.empty());
}

TEST_F(Archive, RefusesEveryCutAndLeavesNothing) {
  for (size_t size = 0; size < file.size(); size += size + 16 < file.size() ? 13 : 1) {
    ASSERT_FALSE(Import(file.substr(0, size))) << size;
  }
  EXPECT_FALSE(Import(file + "more"));
  file[file.size() / 2] ^= 1;
  EXPECT_FALSE(Import(file));
  EXPECT_TRUE(std::filesystem::is_empty(snapshots->layer_folder()));
}

TEST_F(Archive, RefusesImpossibleManifests) {
  const std::tuple<const char*, Json, const char*> forgeries[] = {
      {"/format", 2, "reads format 1"},
      {"/keeper", "nobody", "manifest.keeper must be one of"},
      {"/env", "A=b", "manifest.env must be a list"},
      {"/cpus", 100000, "processors"},
      {"/board", "microvm,firmware=/etc/passwd", "no board"},
      {"/memory/size", 4096, "do not fit"},
      {"/disk/size", -4096, "impossible"},
      {"/devices/size", int64_t{1} << 50, "do not fit"},
      {"/disk/layers", std::vector<std::string>(1000, "x"), "impossible"}};
  for (const auto& [pointer, value, cause] : forgeries) {
    EXPECT_THAT(ErrorOf(Import(Forge(pointer, value))), HasSubstr(cause)) << pointer;
  }
}

TEST_F(Archive, ReadsAManifestFromBeforeOwners) {
  Must(snapshots->Keep(std::make_shared<Snapshot>(original)));
  Json manifest = Must(store->Get("snapshot", original.id));
  EXPECT_EQ(manifest["keeper"], "template");
  manifest.erase("owner");
  manifest.erase("fresh_boot");
  Must(store->Commit({{"snapshot", original.id, Dump(manifest)}}));
  EXPECT_EQ(Must(snapshots->List()).at(0).owner, kUnknownOwner);
}

TEST_F(Archive, AManifestThatLostAMemberKeepsItsLayers) {
  Must(snapshots->Keep(Must(Import(file))));
  Json manifest = Must(store->List("snapshot", {})).at(0);
  manifest.erase("disk");
  Must(store->Commit({{"snapshot", Text(manifest, "id"), Dump(manifest)}}));
  const Freed freed = Must(snapshots->Collect());
  EXPECT_EQ(freed.files, 0);
  EXPECT_THAT(freed.notes.at(0), HasSubstr("snapshot needs 'disk'"));
  Must(snapshots->Remove(Text(manifest, "id")));
  EXPECT_EQ(Must(snapshots->Collect()).files, 3);
}

TEST_F(Archive, NeverUsesItsNamesAsPaths) {
  EXPECT_EQ(Must(Import(Forge("/kernel", "../../etc/passwd")))->lineage.kernel, Sha256("a kernel"));
  EXPECT_THAT(Must(Import(Forge("/devices/layer", "../db")))->devices->id(),
              testing::StartsWith("layer_"));
}

}  // namespace
}  // namespace blastcell::sandbox
