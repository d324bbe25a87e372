#include "server/client/out_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/relative_name.h"
#include "base/text.h"
#include "server/client/messages/jobs.h"

namespace blastcell::client {
namespace {

namespace fs = std::filesystem;

constexpr char kReport[] = "report.json";

bool IsThere(const Path& path) {
  std::error_code unknown;
  return fs::exists(fs::symlink_status(path, unknown));
}

// A link would lead out of the folder.
bool CrossesLink(const Path& folder, const Path& name) {
  std::error_code unknown;
  for (Path above = name.parent_path(); !above.empty(); above = above.parent_path()) {
    if (fs::is_symlink(folder / above, unknown)) return true;
  }
  return false;
}

// The list has one name on a line, with percent escapes.
std::vector<std::string> ListedIn(const Path& folder) {
  const auto list = OpenFile(folder / kOutList, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  struct stat info {};
  if (!list || fstat(list->get(), &info) != 0 || info.st_uid != geteuid()) return {};
  std::vector<std::string> names;
  for (const std::string& line : Split(ReadToEnd(list->get(), 1 << 30).value_or(""), '\n')) {
    std::string name = http::Unescape(line);
    if (CheckRelativeName(name) && !CrossesLink(folder, name)) names.push_back(std::move(name));
  }
  return names;
}

Failure InTheWay(const Path& path) {
  return Fail(Fault::kBadInput, "--out: ", Printable(path.native()),
              " is in the way, and is not ours to replace; move it, or name another folder");
}

// An image of memory is mostly zeroes.
Sink SparseSinkTo(int file, uint64_t& size) {
  return [file, &size](std::string_view bytes) -> Status {
    if (!IsZero(bytes)) TRY(WriteAt(file, bytes, size));
    size += bytes.size();
    return {};
  };
}

Status DownloadFile(Client& client, const std::string& job, const std::string& name,
                    const Path& folder) {
  const Path path = folder / name;
  TRY(MakePrivateFolders(path.parent_path()));
  const Fd file = TRY(OpenFile(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
  const std::string target = WithQuery(Cat("/v1/jobs/", job, "/file"), api::NameQuery{name});
  uint64_t size = 0;
  Status done = client.Download(target, SparseSinkTo(file.get(), size));
  if (done && ftruncate(file.get(), size) != 0) done = FailErrno("cannot write");
  if (done) return {};
  unlink(path.c_str());
  return Within(Printable(path.native()), done.error());
}

}  // namespace

Status PrepareOut(const Path& folder) {
  Status made = MakePrivateFolders(folder);
  if (made && access(folder.c_str(), W_OK | X_OK) != 0)
    made = FailErrno("cannot write in ", folder);
  if (!made) return Fail(Fault::kBadInput, "--out: ", made.error().message);
  if (IsThere(folder / kReport) && std::ranges::count(ListedIn(folder), kReport) == 0) {
    return Fail(Fault::kBadInput, "--out: ", Printable(folder.native()),
                " holds a report.json with no list of its files, so the new ones would be mixed "
                "with them; empty the folder, or name another");
  }
  return {};
}

Status ClearOut(const Path& folder) {
  std::vector<std::string> names = ListedIn(folder);
  if (!IsThere(folder / kOutList)) return {};
  // The report first, so that it never vouches for half of its evidence.
  std::ranges::partition(names, [](const std::string& name) { return name == kReport; });
  for (const Path name : names) {
    if (unlink((folder / name).c_str()) != 0 && errno != ENOENT) {
      return FailErrno("--out: cannot delete ", Printable((folder / name).native()));
    }
    for (Path above = name.parent_path(); !above.empty() && rmdir((folder / above).c_str()) == 0;) {
      above = above.parent_path();
    }
  }
  unlink((folder / kOutList).c_str());
  return {};
}

Status DownloadEvidence(Client& client, const std::string& job, const Path& folder) {
  TRY(PrepareOut(folder));
  TRY(ClearOut(folder));
  std::vector<std::string> names;
  std::string list;
  for (const api::JobFile& file :
       TRY(client.Get<std::vector<api::JobFile>>(Cat("/v1/jobs/", job, "/files")))) {
    const std::string& name = names.emplace_back(http::Unescape(file.escaped_name));
    TRY(CheckRelativeName(name));
    if (IsThere(folder / name) || CrossesLink(folder, name)) return InTheWay(folder / name);
    list += http::Escape(name) + "\n";
  }
  const auto list_file = OpenFile(folder / kOutList, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (!list_file) return Within("--out", list_file.error());
  TRY(WriteAll(list_file->get(), list));
  std::ranges::stable_partition(names, [](const std::string& name) { return name != kReport; });
  for (const std::string& name : names) TRY(DownloadFile(client, job, name, folder));
  return {};
}

}  // namespace blastcell::client
