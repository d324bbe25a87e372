#include "jobs/triage/output/publish.h"

#include "base/hash.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/output/present.h"

namespace blastcell::triage {
namespace {

constexpr char kNote[] = "note.md";
constexpr char kOsv[] = "osv.json";
constexpr char kOpenVex[] = "openvex.json";
constexpr char kManifest[] = "manifest.sha256";

}  // namespace

Status Publish(Report& report, const Poc& poc, const EvidenceStore& store, const Path& output) {
  Status placed;
  for (const VersionReport* version : report.TestedVersions()) {
    for (const KeptAttempt& kept : version->evidence) {
      for (const EvidenceFile& file : kept.files) {
        if (const Status one = LinkOrCopy(store.PathOf(file), output / file.path); !one)
          placed = one;
      }
    }
  }
  if (!placed) report.MarkIncomplete("evidence is missing: " + placed.error().message);
  if (!poc.diff.empty()) TRY(WriteFile(output / kPocDiffFile, poc.diff));
  return WriteExports(report, output);
}

bool IsExport(std::string_view name) {
  return name == kNote || name == kOsv || name == kOpenVex || name == kManifest;
}

Status WriteExports(Report& report, const Path& output) {
  TRY(WriteFile(output / kNote, MarkdownNote(report)));
  TRY(WriteFile(output / kOsv, OsvDraft(report)));
  TRY(WriteFile(output / kOpenVex, OpenVexDraft(report)));

  std::string manifest;
  const std::vector<std::string> names = TRY(templates::ListTree(output));
  for (const std::string& name : names) {
    if (std::filesystem::is_directory(output / name) || name == kManifest) continue;
    const std::string hash = TRY(Sha256OfFile(output / name));
    manifest += Cat(hash, "  ", name, "\n");
  }
  report.manifest_sha256 = Sha256(manifest);
  return WriteFile(output / kManifest, manifest);
}

}  // namespace blastcell::triage
