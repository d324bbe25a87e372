#include "jobs/triage/publish.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/json.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/present.h"
#include "report/envelope.h"

namespace blastcell::triage {
namespace {

constexpr char kManifest[] = "manifest.sha256";

Status Place(const Path& stored, const Path& target) {
  TRY(MakeFolders(target.parent_path()));
  std::error_code error;
  if (link(stored.c_str(), target.c_str()) != 0) std::filesystem::copy_file(stored, target, error);
  return error ? Status(FailWithCode(error.value(), "cannot place a file")) : Status();
}

}  // namespace

Status Publish(Json& report, const Poc& poc, const Locker& locker, const Path& output) {
  Status placed;
  for (const Json& version : Member(report, "versions")) {
    for (const Json& exhibit : Member(version, "evidence")) {
      for (const Json& file : Member(exhibit, "files")) {
        const Status one =
            Place(locker.PathOf({.sha256 = Text(file, "sha256")}), output / Text(file, "path"));
        if (!one) placed = one;
      }
    }
  }
  if (!placed) report::MarkIncomplete(report, "evidence is missing: " + placed.error().message);
  if (!poc.diff.empty()) TRY(WriteFile(output / "poc.diff", poc.diff));
  return WriteExports(report, output);
}

Status WriteExports(Json& report, const Path& output) {
  TRY(WriteFile(output / "note.md", MarkdownNote(report)));
  TRY(WriteFile(output / "osv.json", Dump(OsvDraft(report), 2) + "\n"));
  TRY(WriteFile(output / "openvex.json", Dump(OpenVexDraft(report), 2) + "\n"));

  std::string manifest;
  const std::vector<std::string> names = TRY(templates::ListTree(output));
  for (const std::string& name : names) {
    if (std::filesystem::is_directory(output / name) || name == kManifest) continue;
    const std::string hash = TRY(Sha256OfFile(output / name));
    manifest += Cat(hash, "  ", name, "\n");
  }
  report["manifest_sha256"] = Sha256(manifest);
  return WriteFile(output / kManifest, manifest);
}

}  // namespace blastcell::triage
