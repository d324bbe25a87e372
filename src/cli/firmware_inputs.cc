#include "cli/firmware_inputs.h"

#include <algorithm>

#include "base/text.h"
#include "engine/templates/cache.h"
#include "fetch/tool.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;

bool IsExtractedRoot(const Path& folder) {
  const auto has = [&](const char* name) {
    std::error_code absent;
    return fs::exists(fs::symlink_status(folder / name, absent));
  };
  return std::ranges::count_if(std::array{"bin", "sbin", "etc", "lib", "usr"}, has) >= 2 &&
         std::ranges::any_of(std::array{"bin/sh", "bin/busybox", "sbin/init", "init"}, has);
}

// tar follows no link, so none of the host's own files get in.
Expected<Path> PackRoot(const Path& folder, const Path& place) {
  TRY(MakeFolders(place));
  const Path archive = place / (fs::canonical(folder) / "").parent_path().filename().concat(".tar");
  const auto packed = RunTool({{"tar", "--sort=name", "--exclude=./.git", "--numeric-owner",
                                "--force-local", "-C", folder, "-cf", archive, "."}},
                              After(10min));
  if (!packed) return Fail(Fault::kBadInput, "cannot read ", folder, ": ", packed.error().message);
  return archive;
}

Expected<std::vector<Path>> ImagesBelow(const Path& folder) {
  std::vector<Path> found;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    const bool is_hidden = at->path().filename().native().starts_with('.');
    const bool is_root = !at->is_symlink(error) && IsExtractedRoot(at->path());
    if (is_hidden || is_root) at.disable_recursion_pending();
    if (!is_hidden && (is_root || at->is_regular_file(error))) found.push_back(at->path());
  }
  if (error) return Fail(Fault::kBadInput, "cannot read ", folder, ": ", error.message());
  if (found.empty()) return Fail(Fault::kBadInput, "there is no file in ", folder);
  std::ranges::sort(found);
  return found;
}

}  // namespace

Expected<std::vector<Path>> FindImages(const std::vector<std::string>& paths, const Path& scratch) {
  std::vector<Path> images;
  std::error_code error;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path, error) || IsExtractedRoot(path)) {
      images.emplace_back(path);
    } else {
      std::ranges::copy(TRY(ImagesBelow(path)), std::back_inserter(images));
    }
  }
  for (size_t n = 0; n < images.size(); ++n) {
    if (fs::is_directory(images[n], error)) images[n] = TRY(PackRoot(images[n], scratch / Cat(n)));
  }
  return images;
}

Expected<Path> ReduceFeed(const std::string& path) {
  const ProcessSpec tool = fetch::Tool(
      "feed.py", {Libexec("firmware/fwlab/findings/catalog.toml"), CacheFolder() / "feeds", path});
  const ToolResult result = TRY(RunToolForStatus(tool, After(1h)));
  if (result.status != 0) return Fail(Fault::kBadInput, Printable(Trim(result.output)));
  return Path(Trim(result.output));
}

}  // namespace blastcell::cli
