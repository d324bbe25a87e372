#include "engine/templates/downloads.h"

#include <sysexits.h>

#include <algorithm>
#include <cstdio>

#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "engine/network/internet.h"

namespace blastcell::templates {
namespace {

Path Tool(std::string_view name) { return Libexec("template-tools") / name; }

// Runs the tools, which inherit the cache's lock.
class Maker {
 public:
  Maker(const Fd& lock, const Progress& progress) : lock_(lock), progress_(progress) {}

  Status Run(std::string_view tool, const std::vector<std::string>& args) const {
    TRY(RunTool(SpecFor(tool, args), After(1h), Indented()));
    return {};
  }

  Status Download(const std::string& status, const Path& out,
                  const std::vector<std::string>& packages) const {
    std::vector<std::string> args = {CacheFolder() / "apt", status, out};
    args.insert(args.end(), packages.begin(), packages.end());
    const auto done = RunToolForStatus(SpecFor("download-packages", args), After(1h), Indented());
    if (done && done->status == 0) return {};
    const std::string said = done ? done->LastLines() : done.error().message;
    if (done && done->status == EX_DATAERR) {
      return Fail(Fault::kBadInput, "Debian 12 cannot provide ", Join(packages, ", "), ": ", said);
    }
    return Fail(Fault::kLab, "cannot download ", Join(packages, ", "), " from Debian: ", said);
  }

 private:
  [[nodiscard]] ProcessSpec SpecFor(std::string_view tool,
                                    const std::vector<std::string>& args) const {
    ProcessSpec spec{.argv = {Tool(tool)}, .env = {"LC_ALL=C"}, .fds = {-1, -1, -1, lock_.get()}};
    spec.argv.insert(spec.argv.end(), args.begin(), args.end());
    return spec;
  }

  [[nodiscard]] Progress Indented() const {
    return [this](std::string_view line) { progress_(Cat("  ", Printable(line))); };
  }

  const Fd& lock_;
  const Progress& progress_;
};

// The folder for `key`, which `make` fills if it is missing.
Expected<Path> Cached(std::string_view kind, std::string_view key, std::string_view doing,
                      const Progress& progress, Renew renew,
                      const std::function<Status(const Maker&, const Path&)>& make) {
  const Path parts = CacheFolder() / "parts";
  const Path folder = parts / Cat(kind, "-", Sha256(key).substr(0, 16));
  const auto fill = [&](const Path& draft, const Fd& lock) {
    if (renew == Renew::kYes) RemoveTree(CacheFolder() / "apt/updated");  // See download-packages.
    return make(Maker(lock, progress), draft);
  };
  TRY(MakeOnce(folder, parts / "lock", doing, progress, fill, renew));
  return folder;
}

}  // namespace

Expected<Path> DebianKernel(const std::string& package, const Progress& progress, Renew renew) {
  const std::string recipe = TRY(ReadFile(Tool("unpack-kernel")));
  return Cached("kernel", package + recipe, Cat("downloading ", package), progress, renew,
                [&](const Maker& maker, const Path& out) -> Status {
                  const TempFolder debs = TRY(TempFolder::Create(out));
                  TRY(maker.Download("kernel", debs.path(), {package}));
                  const Path deb = std::filesystem::directory_iterator(debs.path())->path();
                  return maker.Run("unpack-kernel", {deb, out});
                });
}

Expected<Path> BaseRoot(const Progress& progress, Renew renew) {
  const Path kernel = TRY(DebianKernel(kBaseKernel, progress));
  const std::string release = TRY(ReadFile(kernel / "release"));
  const std::string recipe = TRY(ReadFile(Tool("make-root")));
  return Cached(
      "root", Cat(release, network::kGatewayAddress, recipe),
      "installing Debian 12 on the root disk (a minute or two)", progress, renew,
      [&](const Maker& maker, const Path& out) {
        return maker.Run("make-root", {kernel / "modules.tar", network::kGatewayAddress, out});
      });
}

Expected<Path> DebianPackages(std::vector<std::string> packages, const Progress& progress,
                              Renew renew) {
  std::ranges::sort(packages);
  packages.erase(std::unique(packages.begin(), packages.end()), packages.end());
  const Path status = TRY(BaseRoot(progress)) / "status";
  const std::string installed = TRY(ReadFile(status));
  return Cached(
      "packages", Join(packages, " ") + installed, Cat("downloading ", Join(packages, ", ")),
      progress, renew,
      [&](const Maker& maker, const Path& out) { return maker.Download(status, out, packages); });
}

Expected<std::string> ToolsStamp() {
  const std::string kernel = TRY(ReadFile(Tool("unpack-kernel")));
  const std::string root = TRY(ReadFile(Tool("make-root")));
  return Sha256(Cat(kBaseKernel, network::kGatewayAddress, kernel, root));
}

bool IsPartName(std::string_view name) {
  const size_t dash = name.find('-');
  const std::string_view kind = name.substr(0, dash);
  return (kind == "kernel" || kind == "root" || kind == "packages") && name.size() == dash + 17 &&
         name.find_first_not_of("0123456789abcdef", dash + 1) == std::string::npos;
}

Status AdoptParts(const Path& folder) {
  const Path parts = CacheFolder() / "parts";
  TRY(MakeFolders(parts));
  const Fd lock = TRY(LockFile(parts / "lock"));
  std::vector<Path> missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const Path own = parts / entry.path().filename();
    if (!Exists(own)) missing.push_back(entry.path());
    // The keys of the other parts follow from these two files.
    for (const char* name : {"release", "status"}) {
      const auto ours = ReadFile(own / name);
      if (!ours || *ours == ReadFile(entry.path() / name).value_or("")) continue;
      return Fail(Fault::kConflict, "this lab has downloads from another day; remove ", parts,
                  " and import all templates from one lab");
    }
  }
  for (const Path& part : missing) {
    if (rename(part.c_str(), (parts / part.filename()).c_str()) != 0) {
      return FailErrno("cannot add to ", parts);
    }
  }
  return SyncPath(parts);
}

}  // namespace blastcell::templates
