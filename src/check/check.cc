#include "check/check.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include "base/hash.h"
#include "base/text.h"
#include "check/inventory.h"
#include "engine/network/authority.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/snapshots.h"
#include "engine/sandbox/state_folder.h"
#include "jobs/folder.h"
#include "jobs/kind.h"

namespace blastcell::check {
namespace {

using sandbox::LayerFiles;

constexpr char kRemakeRemedy[] =
    "put it back from a backup. Or else: a built-in template is baked again at its next use, your "
    "own needs `template build`, and a snapshot or sandbox can only be deleted";

// The files of one folder that snapshots need.
struct Needed {
  std::set<std::string> snapshots;
  bool is_disk = false;
};

class Checker {
 public:
  Checker(const Path& home, const Inventory& inventory, Result& result, const Progress& progress)
      : home_(home), inventory_(inventory), result_(result), progress_(progress) {}

  void CheckSnapshots() {
    std::map<std::string, Needed> layers;
    std::map<std::string, Needed> files;
    for (const auto& [id, manifest] : inventory_.snapshots) {
      for (const std::string& layer : manifest.LayerIds()) layers[layer].snapshots.insert(id);
      for (const std::string& layer : manifest.disk.layers) layers[layer].is_disk = true;
      for (const std::string& file : FileIdsOf(manifest.Info().lineage)) {
        files[file].snapshots.insert(id);
      }
    }
    progress_(Cat("reading ", layers.size(), " layers"));
    for (const auto& [id, needed] : layers) {
      Report(VerifyLayer(id), needed,
             needed.is_disk
                 ? kRemakeRemedy
                 : "put it back from a backup. It holds only memory or devices, so until "
                   "then what it affects opens by a fresh boot of its disk");
    }
    for (const auto& [id, needed] : files) {
      Report(VerifyHash(home_ / "files" / id), needed,
             "put it back from a backup; until then what it affects can be restored, but neither "
             "booted afresh nor exported");
    }
    if (unchecked_ > 0) {
      result_.notes.push_back(
          Cat(unchecked_, " layers have no checksums yet; the next server adds them"));
    }
    NoteStrangers("layers", [&](const std::string& name) {
      const std::string id = Path(name).stem();
      return layers.contains(id) || inventory_.layers.contains(id);
    });
    NoteStrangers("files", [&](const std::string& name) {
      return files.contains(name) || inventory_.files.contains(name);
    });
  }

  void CheckJobs() {
    progress_(Cat("reading the evidence of ", inventory_.jobs.size(), " jobs"));
    for (const Inventory::Job& job : inventory_.jobs) {
      const Status whole = VerifyJob(job);
      if (whole) continue;
      result_.damage.push_back(
          {whole.error().message,
           {"job " + job.id},
           Cat("put jobs/", job.id, " back from a backup, or run `blastcell job rm ", job.id,
               "`")});
    }
  }

  void CheckAuthority() {
    const Path file = home_ / "network/authority.pem";
    if (!Exists(file) && inventory_.snapshots.empty()) return;
    Status whole = Fail(Fault::kLab, file, " is missing");
    if (Exists(file)) {
      whole = network::Authority::Open(file.parent_path()).and_then([](const auto& authority) {
        return authority->Issue("check.example", WallMillis()).map([](const std::string&) {});
      });
    }
    if (whole) return;
    result_.damage.push_back(
        {whole.error().message,
         {"TLS in every stored guest"},
         "put it back from a backup, or delete it and build the templates again"});
  }

 private:
  Status VerifyLayer(const std::string& id) {
    const Path path = home_ / "layers" / id;
    Fd file = TRY(OpenFile(path, O_RDONLY));
    Fd checksums;
    const auto known = inventory_.layers.find(id);
    if (Exists(LayerFiles::ChecksumsOf(path)) ||
        (known != inventory_.layers.end() && known->second)) {
      checksums = TRY(OpenFile(LayerFiles::ChecksumsOf(path), O_RDONLY));
    } else {
      ++unchecked_;
    }
    const image::LayerPtr layer =
        TRY(image::Layer::Open(std::move(file), id, std::move(checksums)));
    ++result_.files;
    result_.bytes += layer->file_size();
    return layer->Verify();
  }

  // Of a file that is named by its SHA-256.
  Status VerifyHash(const Path& file) {
    const std::string hash = TRY(Sha256OfFile(file));
    std::error_code unknown;
    ++result_.files;
    result_.bytes += std::filesystem::file_size(file, unknown);
    if (hash == file.filename()) return {};
    return Fail(Fault::kLab, file, " does not match its SHA-256");
  }

  Status VerifyJob(const Inventory::Job& job) {
    const jobs::Folder folder(home_, job.id);
    if (!Exists(folder.inputs())) return Fail(Fault::kNotFound, folder.inputs(), " is missing");
    if (!job.has_report) return {};
    const Path report = folder.output() / jobs::kReportFile;
    const Expected<std::string> text = ReadFile(report, SIZE_MAX);
    if (!text) return Within(report, text.error());
    TRY(codec::Decode<model::Heading>(*text, report, codec::Unknown::kSkip));
    ++result_.files;
    for (const jobs::EvidenceFile& file : TRY(folder.ListOutput())) {
      const Path name = file.name;
      const Path within = name.parent_path().filename();
      if ((within == "files" || within == "bodies") && IsSha256(name.filename().native())) {
        TRY(VerifyHash(folder.output() / name));
      }
    }
    return {};
  }

  void Report(const Status& whole, const Needed& needed, const char* remedy) {
    if (whole) return;
    Damage& damage = result_.damage.emplace_back(Damage{whole.error().message, {}, remedy});
    for (const std::string& snapshot : needed.snapshots)
      damage.affects.merge(inventory_.UsersOf(snapshot));
  }

  void NoteStrangers(const char* folder, const std::function<bool(const std::string&)>& is_known) {
    size_t count = 0;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(home_ / folder, error)) {
      count += is_known(entry.path().filename()) ? 0 : 1;
    }
    if (count == 0) return;
    result_.notes.push_back(Cat("the store does not know ", count, " of the files in ", folder,
                                "/; they are left alone"));
  }

  const Path& home_;
  const Inventory& inventory_;
  Result& result_;
  const Progress& progress_;
  size_t unchecked_ = 0;
};

Expected<Result> CheckOnce(const Path& home, const Progress& progress) {
  Result result;
  const auto store_failed = [&](const std::string& problem) {
    result.damage.push_back(
        {problem, {"everything in the folder"}, "put store.db back from a backup"});
  };
  const Path store_file = sandbox::StorePath(home);
  if (const Status there = sandbox::CheckStoreIsThere(home); !there) {
    store_failed(there.error().message);
    return result;
  }
  if (access(store_file.c_str(), R_OK | W_OK) != 0) return FailErrno("cannot open ", store_file);
  const auto structure = store::StructuralDamageIn(store_file);
  if (!structure) {
    // A later format or a full disk is no damage.
    if (structure.error().fault != Fault::kLab) return Failure(structure.error());
    store_failed(structure.error().message);
    return result;
  }
  if (!structure->empty()) store_failed(Cat(store_file, " is damaged: ", Join(*structure, "; ")));
  const auto inventory = Inventory::Read(store_file, result);
  if (!inventory) {
    store_failed(inventory.error().message);
    return result;
  }
  Checker checker(home, *inventory, result, progress);
  checker.CheckSnapshots();
  checker.CheckJobs();
  checker.CheckAuthority();
  return result;
}

}  // namespace

Expected<Result> CheckStateFolder(const Path& home, const Progress& progress) {
  if (!Exists(sandbox::StorePath(home)) && sandbox::CheckStoreIsThere(home)) {
    return Fail(Fault::kNotFound, home, " is not a state folder: it has no store.db");
  }
  Result first = TRY(CheckOnce(home, progress));
  if (first.damage.empty()) return first;
  // A server may have deleted something between our reading of the store and of its file.
  progress("found damage; reading again to be sure");
  Result second = TRY(CheckOnce(home, NoProgress));
  std::erase_if(second.damage, [&](const Damage& damage) {
    return std::ranges::count(first.damage, damage.problem, &Damage::problem) == 0;
  });
  return second;
}

}  // namespace blastcell::check
