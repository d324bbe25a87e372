// A forged snapshot file. The input is its parts, which get a right checksum here.
#include <zstd.h>

#include "base/hash.h"
#include "engine/sandbox/launcher.h"
#include "engine/sandbox/manifest.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace blastcell::sandbox;

namespace {

constexpr std::string_view kHeading = "blastcell snapshot 1\n";

Snapshots& Shelf() {
  static const TempFolder folder = TempFolder::Create(".").value();
  static const auto store = store::OpenSqlite(folder.path() / "db").value();
  static const auto snapshots = Snapshots::Open(folder.path(), *store).value();
  return *snapshots;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  Snapshot seed;
  seed.lineage.machine.memory_mb = 16;
  seed.memory = image::Image(16 << 20, {});
  seed.disk = image::Image(1 << 20, {StoreDevices("disk", Shelf().layer_folder()).value()});
  seed.devices = StoreDevices("devices", Shelf().layer_folder()).value();
  seed.devices_size = 7;
  std::string file;
  const Sink sink = [&](std::string_view bytes) -> Status {
    file += bytes;
    return {};
  };
  if (!ExportSnapshot(Shelf(), seed, sink)) std::abort();
  file.erase(0, kHeading.size());
  std::string parts(1 << 20, '\0');
  parts.resize(ZSTD_decompress(parts.data(), parts.size(), file.data(), file.size()) - 64);
  return WriteSeeds({parts});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string plain = Cat(Input(data, size), Sha256(Input(data, size)));
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  const std::string file = Cat(kHeading, packed);
  const auto snapshot = ImportSnapshot(Shelf(), SourceFrom(file));
  if (!snapshot) return 0;
  std::string page(image::kPage, '\0');
  (void)(*snapshot)->disk.Read(0, page);
  (void)LoadDevices(**snapshot);
  (void)codec::Encode(ManifestOf(**snapshot));
  return 0;
}
