#include "engine/templates/transfer.h"

#include <algorithm>

#include "base/install.h"
#include "base/relative_name.h"
#include "base/text.h"
#include "engine/sandbox/packer.h"
#include "engine/templates/built_in.h"
#include "engine/templates/downloads.h"
#include "engine/templates/machine.h"
#include "engine/templates/trust.h"
#include "engine/templates/records.h"

namespace blastcell::templates {
namespace {

namespace fs = std::filesystem;
using sandbox::Packer;
using sandbox::Unpacker;

constexpr char kWhat[] = "template";
constexpr uint64_t kMaxHeader = 1 << 20;
constexpr uint64_t kMaxDownload = uint64_t{16} << 30;

using Downloads = std::map<std::string, std::vector<std::string>>;  // Each part's files.

// The first part of the file. What follows is each download if it has them, or else a snapshot.
struct ExportHeader {
  std::string name;
  std::string release;
  std::optional<Downloads> downloads;
};
BOOST_DESCRIBE_STRUCT(ExportHeader, (), (name, release, downloads))

Status UnpackFiles(Unpacker& unpacker, const Downloads& downloads, const Path& into) {
@@      TRY(CheckRelativeName(name));
      const Path path = into / part.key() / name;
      const Fd file = TRY(unpacker.TakeFile(into, kMaxDownload));
      if (Exists(path) || !MakeFolders(path.parent_path())) {
        return unpacker.Damaged("it names a file twice");
      }
      TRY(NameFile(file.get(), path));
    }
  }
  return unpacker.CheckEnd();
}

Status UnpackDownloads(Unpacker& unpacker, const Json& header) {
  const Json& downloads = Member(header, "downloads");
  if (!downloads.is_object()) return unpacker.Damaged("it lists no downloads");
  if (Text(header, "tools") != TRY(ToolsStamp())) {
    return Fail(Fault::kBadInput, "this file is from blastcell ", Text(header, "release"),
                ", which makes its root disk differently; export it with this release");
  }
  TRY(MakeFolders(CacheFolder()));
  const TempFolder folder = TRY(TempFolder::Create(CacheFolder()));
  TRY(UnpackFiles(unpacker, downloads, folder.path()));
  return AdoptParts(folder.path());
}

Step ArrivalStep(const BuildContext& context, Stage foreign, std::string authority, const Watcher& watcher) {
  const std::string key = "import " + foreign.snapshot->id;
  auto run = [&context, &watcher, foreign = std::move(foreign),
              authority = std::move(authority)](Stage& stage) -> Expected<Draft> {
    const sandbox::Snapshot& snapshot = *foreign.snapshot;
    stage = foreign;
    Draft draft =
        TRY(ColdBoot(context.lab, snapshot.lineage, snapshot.disk, {.debian = stage.debian}, watcher));
    TRY(ReplaceTrust(context.certificate, *draft.guest, authority));
    for (const Service& service : stage.services) TRY(StartService(*draft.guest, service, watcher));
    return draft;
  };
  return {"booting its disk afresh", key, std::move(run)};
}

}  // namespace

Status ExportBuiltIn(const std::string& name, const Sink& sink) {
  const std::vector<Path> parts = TRY(FetchBuiltIn(name, NoProgress));
  Json downloads = Json::object();
  std::vector<Path> files;
  // In the order of the object's keys, whichever that is.
  for (const Path& part : parts) downloads[part.filename()] = Json::array();
  for (const auto& part : downloads.items()) {
    const Path folder = parts[0].parent_path() / part.key();
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      part.value().push_back(entry.path().lexically_relative(folder));
      files.push_back(entry.path());
    }
  }
  const std::string tools = TRY(ToolsStamp());
  Packer packer = TRY(Packer::Begin(kWhat, sink));
  TRY(packer.AddText(
      Dump({{"name", name}, {"release", Version()}, {"tools", tools}, {"downloads", downloads}})));
  for (const Path& file : files) TRY(packer.AddFile(file));
  return packer.Finish();
}

Status ExportStage(const BuildContext& context, const std::string& name, const Stage& stage,
                   const Sink& sink) {
  TRY(CheckBeforeExport(context.snapshots, *stage.snapshot));
  Json header = Describe(stage);
  header.update(
      {{"name", name}, {"release", Version()}, {"authority", context.certificate}});
  Packer packer = TRY(Packer::Begin(kWhat, sink));
  TRY(packer.AddText(Dump(header)));
  return PackSnapshot(context.snapshots, *stage.snapshot, packer);
}

Expected<Arrival> ReadExported(const BuildContext& context, const Source& source, const Watcher& watcher) {
  Unpacker unpacker = TRY(Unpacker::Begin(kWhat, source));
  const auto header = ParseJson(TRY(unpacker.TakeText(kMaxHeader)));
  if (!header) return unpacker.Damaged(header.error().message);
  const std::string name = Lower(Text(*header, "name"));
  TRY(CheckTemplateName(name));
  if (IsBuiltIn(name)) {
    TRY(UnpackDownloads(unpacker, *header));
    return Arrival{name};
  }
  if (header->contains("downloads")) {
    return Fail(Fault::kBadInput, "this release has no built-in template ", name);
  }
  const sandbox::SnapshotPtr snapshot = TRY(UnpackSnapshot(context.snapshots, unpacker));
  if (snapshot->lineage.kernel.empty()) return unpacker.Damaged("it has no kernel");
  TRY(context.lab.ChoosePlatform(context.snapshots.FilePath(snapshot->lineage.kernel)));
  return Arrival{
      name, ArrivalStep(context, StageFrom(*header, snapshot), Text(*header, "authority"), watcher)};
}

}  // namespace blastcell::templates
