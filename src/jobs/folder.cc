#include "jobs/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "http/relative_name.h"

namespace blastcell::jobs {
namespace {

namespace fs = std::filesystem;

// Every regular file and folder below `root`.
Expected<std::vector<fs::directory_entry>> Walk(const Path& root) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::recursive_directory_iterator at(root, error), end; at != end; at.increment(error)) {
    const fs::file_type type = at->symlink_status(error).type();
    if (type == fs::file_type::regular || type == fs::file_type::directory) entries.push_back(*at);
  }
  if (error) return FailWithCode(error.value(), Cat("cannot read ", root));
  return entries;
}

Status SyncTree(const Path& root) {
  const auto entries = TRY(Walk(root));
  if (entries.size() > 200) {  // One flush of the filesystem is then the cheaper.
    const Fd folder = TRY(OpenFile(root, O_RDONLY));
    if (syncfs(folder.get()) != 0) return FailErrno("cannot flush ", root);
    return {};
  }
  for (const auto& entry : entries) TRY(SyncPath(entry.path()));
  return SyncPath(root);
}

}  // namespace

Status Folder::Create(TempFolder files) const {
  TRY(SyncTree(files.path()));
  TRY(MakeFolders(root_));
  TRY(files.MoveTo(inputs()));
  return SyncPath(root_.parent_path());
}

Status Folder::BeginAttempt() const {
  RemoveTree(staged());
  RemoveTree(output());
  TRY(MakeFolders(work()));
  return MakeFolders(staged());
}

Status Folder::Commit(const std::string& report_json, const std::string& html) const {
  TRY(WriteFile(staged() / "report.json", report_json));
  if (!html.empty()) TRY(WriteFile(staged() / "report.html", html));
  TRY(SyncTree(staged()));
  if (rename(staged().c_str(), output().c_str()) != 0) return FailErrno("cannot commit ", output());
  return SyncPath(root_);
}

void Folder::DropScratch() const {
  RemoveTree(staged());
  RemoveTree(work());
}

Expected<std::vector<EvidenceFile>> Folder::ListOutput() const {
  std::vector<EvidenceFile> files;
  for (const auto& entry : TRY(Walk(output()))) {
    if (std::error_code error; entry.is_regular_file(error)) {
      files.push_back({entry.path().lexically_relative(output()), entry.file_size(error)});
    }
  }
  std::ranges::sort(files, {}, &EvidenceFile::name);
  return files;
}

Expected<Fd> Folder::OpenOutput(const std::string& name) const {
  TRY(http::CheckRelativeName(name));
  Fd file = TRY(OpenFile(output(), O_RDONLY));
  for (const std::string& part : Split(name, '/')) {
    file.Reset(openat(file.get(), part.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  }
  struct stat info {};
  if (fstat(file.get(), &info) == 0 && S_ISREG(info.st_mode)) return file;
  return Fail(Fault::kNotFound, "the job has no file '", Printable(name), "'");
}

Expected<TempFolder> Folder::CopyInputs(const Path& scratch) const {
  TempFolder copy = TRY(TempFolder::Create(scratch));
  std::error_code error;
  fs::copy(inputs(), copy.path(), fs::copy_options::recursive | fs::copy_options::create_hard_links,
           error);
  if (error) return FailWithCode(error.value(), "cannot copy the job's inputs");
  return copy;
}

}  // namespace blastcell::jobs
