#include "jobs/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/relative_name.h"
#include "base/text.h"
#include "jobs/kind.h"

namespace blastcell::jobs {

Status Folder::Create(TempFolder files) const {
  TRY(SyncTree(files.path()));
  TRY(MakeFolders(root_));
  TRY(files.MoveTo(inputs()));
  return SyncPath(root_.parent_path());
}

Status Folder::BeginRun() const {
  RemoveTree(staged());
  RemoveTree(output());
  TRY(MakeFolders(work()));
  return MakeFolders(staged());
}

Status Folder::Commit(const std::string& report_json, const std::string& html) const {
  TRY(WriteFile(staged() / kReportFile, report_json));
  if (!html.empty()) TRY(WriteFile(staged() / kPageFile, html));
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
  for (const auto& entry : TRY(WalkTree(output()))) {
    if (std::error_code error; entry.is_regular_file(error)) {
      files.push_back({entry.path().lexically_relative(output()), entry.file_size(error)});
    }
  }
  std::ranges::sort(files, {}, &EvidenceFile::name);
  return files;
}

Expected<Fd> Folder::OpenOutput(const std::string& name) const {
  TRY(CheckRelativeName(name));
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
  std::filesystem::copy(
      inputs(), copy.path(),
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::create_hard_links,
      error);
  if (error) return FailWithCode(error.value(), "cannot copy the job's inputs");
  return copy;
}

}  // namespace blastcell::jobs
