#include "cli/samples.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "base/text_file.h"
#include "cli/output.h"
#include "fetch/packages.h"
#include "fetch/tool.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/sample.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;
using Samples = std::vector<SampleSource>;
constexpr size_t kMaxSamples = 100'000;

// Refuses here what need not be uploaded to be refused.
Status CheckSample(const Path& path) {
  const auto file = OpenFile(path, O_RDONLY | O_NONBLOCK);
  if (!file) return Fail(Fault::kBadInput, file.error().message);
  struct stat info {};
  if (fstat(file->get(), &info) != 0 || !S_ISREG(info.st_mode)) {
    return Fail(Fault::kBadInput, "the sample is not a regular file");
  }
  return detonate::CheckSampleSize(info.st_size);
}

// A folder stands for the regular files below it. Links within it are not followed.
Status AddFolder(const Path& folder, Samples& samples) {
  std::error_code error;
  std::vector<Path> files;
  for (fs::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    if (std::error_code ignored; fs::is_regular_file(at->symlink_status(ignored)))
      files.push_back(*at);
    if (samples.size() + files.size() > kMaxSamples)
      return Fail(Fault::kBadInput, "there are over ", kMaxSamples, " samples");
  }
  if (error) return Fail(Fault::kBadInput, "cannot read ", folder, ": ", error.message());
  if (files.empty()) return Fail(Fault::kBadInput, "the folder ", folder, " holds no files");
  std::ranges::sort(files);
  for (const Path& file : files) samples.push_back({file, file});
  return {};
}

bool IsPackageUrl(const std::string& word) { return Lower(word).starts_with("pkg:"); }

bool IsLockFile(const Path& path) {
  static const RE2 kName(
      R"((package-lock|npm-shrinkwrap)\.json|(yarn|poetry|uv|pdm|pipfile)\.lock|.*requirements.*\.txt)");
  return RE2::FullMatch(Lower(path.filename().native()), kName);
}

// Its packages, still to be fetched.
Status AddLockFile(const Path& path, const Path& scratch, Samples& samples) {
  const Expected<std::string> text = ReadFile(path).and_then(NormalizeText);
  if (!text) return Fail(Fault::kBadInput, path, ": ", text.error().message);
  TRY(WriteFile(scratch / "lock", *text));
  const ToolResult read = TRY(RunToolForStatus(
      fetch::Tool("lock_file.py", {Lower(path.filename().native()), scratch / "lock"}),
      After(1min)));
  if (read.status != 0) return Fail(Fault::kBadInput, path, ": ", read.LastLines());
  if (Trim(read.output).empty()) return Fail(Fault::kBadInput, path, " names no package");
  for (const std::string& line : Split(Trim(read.output), '\n')) {
    if (IsPackageUrl(line)) {
      samples.push_back({line});
    } else {
      samples.push_back({.label = line.substr(1),
                         .refusal = Error{Fault::kBadInput, "it is not a package in a registry"}});
    }
  }
  return {};
}

Status FetchPackages(const Path& scratch, Samples& samples) {
  std::vector<SampleSource*> wanted;
  std::vector<std::string> purls;
  for (SampleSource& sample : samples) {
    if (!sample.file.empty() || !IsPackageUrl(sample.label) || sample.refusal) continue;
    wanted.push_back(&sample);
    purls.push_back(sample.label);
  }
  if (wanted.empty()) return {};
  const auto packages = TRY(fetch::FetchPackages(purls, scratch, kNever, Say));
  for (size_t n = 0; n < wanted.size(); ++n) {
    if (packages[n]) {
      wanted[n]->file = packages[n]->file;
      wanted[n]->dependencies = packages[n]->dependencies;
    } else {
      wanted[n]->refusal = packages[n].error();
    }
  }
  return {};
}

// Only that host is allowed, and the guest has no fake internet that could answer in its place.
Expected<Path> Download(const std::string& url, const GuestFlags& flags, const Path& folder) {
  if (flags.allow.empty())
    return Fail(Fault::kBadInput, "a URL is fetched only with --allow HOST:PORT for its host");
  TRY(MakeFolders(folder));
  const std::string address = url.substr(0, url.find_first_of("?#"));
  const Path path = folder / detonate::FileName(address);
  const Fd file = TRY(OpenFile(path, O_WRONLY | O_CREAT));
  const Fd errors = TRY(UnnamedFile(folder));
  ProcessSpec spec{.argv = {OwnExecutable(), "run", "--network", "none"},
                   .fds = {-1, file.get(), errors.get()}};
  for (const std::string& host : flags.allow) spec.argv.insert(spec.argv.end(), {"--allow", host});
  const std::string script = Cat(R"(set -o pipefail; curl -gfsSL -m 600 --url "$0" | head -c )",
                                 detonate::kMaxSampleBytes + 1);
  spec.argv.insert(spec.argv.end(), {"--", "bash", "-c", script, url});
  const Process guest = TRY(Process::Start(spec));
  if (TRY(guest.Wait()) == 0) return path;
  lseek(errors.get(), 0, SEEK_SET);
  const ToolResult failed{.output = ReadToEnd(errors.get(), 1 << 20).value_or("")};
  return Fail(Fault::kBadInput,
              "cannot fetch it (--allow must name each host on the way): ", failed.LastLines());
}

}  // namespace

Expected<Samples> FindSamples(const std::vector<std::string>& words, const GuestFlags& flags,
                              const Path& scratch) {
  TRY(MakeFolders(scratch));
  Samples samples;
  for (const std::string& word : words) {
    const std::string lower = Lower(word);
    if (std::error_code error; fs::is_directory(word, error)) {
      TRY(AddFolder(word, samples));
    } else if (lower.starts_with("http://") || lower.starts_with("https://")) {
      const Expected<Path> file = Download(word, flags, scratch / Cat("url-", samples.size()));
      samples.push_back(file ? SampleSource{word, *file}
                             : SampleSource{.label = word, .refusal = file.error()});
    } else if (IsPackageUrl(word) && !Exists(word)) {
      samples.push_back({word});
    } else if (IsLockFile(word)) {
      TRY(AddLockFile(word, scratch, samples));
    } else {
      samples.push_back({word, word});
    }
  }
  TRY(FetchPackages(scratch, samples));
  return samples;
}

Status AddSample(Job& job, const SampleSource& sample, const Path& within) {
  if (sample.refusal) return Failure(*sample.refusal);
  TRY(CheckSample(sample.file));
  job.inputs.push_back({within / detonate::kSampleInput, sample.file});
  if (sample.dependencies.empty()) return {};
  for (const fs::directory_entry& entry : TRY(WalkTree(sample.dependencies))) {
    if (!entry.is_regular_file()) continue;
    job.inputs.push_back({within / detonate::kDependenciesInput /
                              entry.path().lexically_relative(sample.dependencies),
                          entry.path()});
  }
  return {};
}

}  // namespace blastcell::cli
