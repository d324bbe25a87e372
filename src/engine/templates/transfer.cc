#include "engine/templates/transfer.h"

#include <algorithm>

#include "base/install.h"
#include "base/relative_name.h"
#include "base/text.h"
#include "codec/json.h"
#include "engine/sandbox/packer.h"
#include "engine/templates/built_in.h"
#include "engine/templates/downloads.h"
#include "engine/templates/machine.h"
#include "engine/templates/recipe.h"
#include "engine/templates/trust.h"

namespace blastcell::templates {
namespace {

namespace fs = std::filesystem;
using sandbox::Packer;
using sandbox::Unpacker;

constexpr char kWhat[] = "template";
constexpr uint64_t kMaxHeader = 1 << 20;
constexpr uint64_t kMaxDownload = uint64_t{16} << 30;

// The first part of every such file.
struct ExportHeader {
  std::string name;
  std::string release;
};
BOOST_DESCRIBE_STRUCT(ExportHeader, (), (name, release))

// That of a built-in template, which its downloads follow.
struct BuiltInHeader : ExportHeader {
  std::string tools;
  // The names of each part's files, by the part's name. The files come in the order in which the
  // parts are written here, which a std::map would lose.
  codec::Any downloads;
};
BOOST_DESCRIBE_STRUCT(BuiltInHeader, (ExportHeader), (tools, downloads))

// That of any other template, which its snapshot follows.
struct StageHeader : StoredStage, ExportHeader {
  std::string authority;  // The certificate that its guest trusts.
  std::optional<std::string> description;

  static void Annotate(codec::Notes<StageHeader>& notes) {
    notes(&StageHeader::description).Size(0, kMaxDescriptionBytes);
  }
};
BOOST_DESCRIBE_STRUCT(StageHeader, (StoredStage, ExportHeader), (authority, description))

template <typename Header>
Expected<Header> ReadHeader(const std::string& text, const Unpacker& unpacker) {
  Expected<Header> header = codec::Decode<Header>(text, "header", codec::Unknown::kSkip);
  if (!header) return unpacker.Damaged(header.error().message);
  return header;
}

Status UnpackFiles(Unpacker& unpacker, const Json& downloads, const Path& into) {
  for (const auto& part : downloads.items()) {
    if (!IsPartName(part.key())) return unpacker.Damaged("it names an unknown download");
    const auto names = codec::FromJson<std::vector<std::string>>(part.value(), part.key());
    if (!names) return unpacker.Damaged(names.error().message);
    TRY(MakeFolders(into / part.key()));
    for (const std::string& name : *names) {
      TRY(CheckRelativeName(name));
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

Status UnpackDownloads(Unpacker& unpacker, const BuiltInHeader& header) {
  const Json downloads = TRY(ParseJson(header.downloads.json));
  if (!downloads.is_object()) return unpacker.Damaged("it lists no downloads");
  if (header.tools != TRY(ToolsStamp())) {
    return Fail(Fault::kBadInput, "this file is from blastcell ", Printable(header.release),
                ", which makes its root disk differently; export it with this release");
  }
  TRY(MakeFolders(CacheFolder()));
  const TempFolder folder = TRY(TempFolder::Create(CacheFolder()));
  TRY(UnpackFiles(unpacker, downloads, folder.path()));
  return AdoptParts(folder.path());
}

Step ArrivalStep(const BuildContext& context, Stage foreign, std::string authority,
                 const Watcher& watcher) {
  const std::string key = "import " + foreign.snapshot->id;
  auto run = [&context, &watcher, foreign = std::move(foreign),
              authority = std::move(authority)](Stage& stage) -> Expected<Draft> {
    const sandbox::Snapshot& snapshot = *foreign.snapshot;
    stage = foreign;
    Draft draft = TRY(
        ColdBoot(context.lab, snapshot.lineage, snapshot.disk, {.debian = stage.debian}, watcher));
    TRY(ReplaceTrust(context.certificate, *draft.guest, authority));
    for (const Service& service : stage.services) TRY(StartService(*draft.guest, service, watcher));
    return draft;
  };
  return {"booting its disk afresh", key, std::move(run)};
}

}  // namespace

Status ExportBuiltIn(const std::string& name, const Sink& sink) {
  const std::vector<Path> parts = TRY(FetchBuiltIn(name, NoProgress));
  std::map<std::string, std::vector<std::string>> downloads;
  for (const Path& part : parts) downloads[part.filename()] = {};
  std::vector<Path> files;
  for (auto& [part, names] : downloads) {
    const Path folder = parts[0].parent_path() / part;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      names.push_back(entry.path().lexically_relative(folder));
      files.push_back(entry.path());
    }
  }
  const std::string tools = TRY(ToolsStamp());
  const BuiltInHeader header{{name, std::string(Version())}, tools, {codec::Encode(downloads)}};
  Packer packer = TRY(Packer::Begin(kWhat, sink));
  TRY(packer.AddText(codec::Encode(header)));
  for (const Path& file : files) TRY(packer.AddFile(file));
  return packer.Finish();
}

Status ExportStage(const BuildContext& context, const TemplateRecord& record, const Stage& stage,
                   const Sink& sink) {
  TRY(CheckBeforeExport(context.snapshots, *stage.snapshot));
  const StageHeader header{StoredStageOf(stage),
                           {record.name, std::string(Version())},
                           context.certificate,
                           record.description};
  Packer packer = TRY(Packer::Begin(kWhat, sink));
  TRY(packer.AddText(codec::Encode(header)));
  return PackSnapshot(context.snapshots, *stage.snapshot, packer);
}

Expected<Arrival> ReadExported(const BuildContext& context, const Source& source,
                               const Watcher& watcher) {
  Unpacker unpacker = TRY(Unpacker::Begin(kWhat, source));
  const std::string text = TRY(unpacker.TakeText(kMaxHeader));
  const std::string name = Lower(TRY(ReadHeader<ExportHeader>(text, unpacker)).name);
  TRY(CheckTemplateName(name));
  const Expected<BuiltInHeader> built_in = ReadHeader<BuiltInHeader>(text, unpacker);
  if (IsBuiltIn(name)) {
    if (!built_in) return Failure(built_in.error());
    TRY(UnpackDownloads(unpacker, *built_in));
    return Arrival{name};
  }
  if (built_in) return Fail(Fault::kBadInput, "this release has no built-in template ", name);
  const auto header = TRY(ReadHeader<StageHeader>(text, unpacker));
  const sandbox::SnapshotPtr snapshot = TRY(UnpackSnapshot(context.snapshots, unpacker));
  if (snapshot->lineage.kernel.empty()) return unpacker.Damaged("it has no kernel");
  TRY(context.lab.ChoosePlatform(context.snapshots.FilePath(snapshot->lineage.kernel)));
  return Arrival{name, ArrivalStep(context, StageFrom(header, snapshot), header.authority, watcher),
                 header.description.value_or("")};
}

}  // namespace blastcell::templates
