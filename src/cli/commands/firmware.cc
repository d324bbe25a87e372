#include <algorithm>

#include "base/text.h"
#include "cli/jobs.h"
#include "firmware/summary.h"
#include "firmware/unpack.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;

struct Flags {
  std::vector<std::string> images;
  JobFlags job;
  firmware::UnpackLimits limits;
};

// The files that the paths name, in order; a folder stands for all that is in it and not hidden.
Expected<std::vector<Path>> FindImages(const std::vector<std::string>& paths) {
  std::vector<Path> images;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      images.emplace_back(path);
      continue;
    }
    std::vector<Path> found;
    for (fs::recursive_directory_iterator at(path, error), end; at != end; at.increment(error)) {
      if (at->path().filename().native().starts_with('.')) {
        at.disable_recursion_pending();
      } else if (at->is_regular_file(error)) {
        found.push_back(at->path());
      }
    }
    if (error) return Fail(Fault::kBadInput, "cannot read ", path, ": ", error.message());
    if (found.empty()) return Fail(Fault::kBadInput, "there is no file in ", path);
    std::ranges::sort(found);
    images.insert(images.end(), found.begin(), found.end());
  }
  return images;
}

void AddImage(Job& job, const char* input, const Path& image) {
  job.label = ValidUtf8(image.filename().native());
  job.options["names"][input] = job.label;
  job.inputs.push_back({input, image});
}

Expected<int> Run(Session& session, const std::string& action, const Flags& flags) {
  Job common = {.kind = "firmware"};
  common.options = {{"action", action},
                    {"max_size", flags.limits.size_mb},
                    {"max_files", flags.limits.files},
                    {"max_depth", flags.limits.depth},
                    {"unpack_timeout", flags.limits.seconds}};
  std::vector<Job> jobs;
  if (action == "diff") {
    if (flags.images.size() != 2) return Fail(Fault::kBadInput, "diff takes two images");
    AddImage(common, "a", flags.images[0]);
    AddImage(common, "b", flags.images[1]);
    jobs.push_back(common);
  } else {
    for (const Path& image : TRY(FindImages(flags.images))) {
      AddImage(jobs.emplace_back(common), "image", image);
    }
  }
  const ReportView view = {firmware::Summary, firmware::KnownOutcomes(), firmware::Outcomes,
                           jobs.size() > 1};
  return RunJobs(session, flags.job, std::move(jobs), view);
}

void Declare(Command& command) {
  auto& flags = command.Keep<Flags>();
  const bool is_diff = command.name == "diff";
  command.Option("IMAGE", &flags.images, is_diff ? "Two images" : "Images, or folders of them")
      .Required();
  flags.job.Declare(command);
  command.Option("--max-size", &flags.limits.size_mb, "What an image may expand to").Shown("MIB");
  command.Option("--max-files", &flags.limits.files, "How many files it may hold").Shown("N");
  command.Option("--max-depth", &flags.limits.depth, "How deep its layers may nest").Shown("N");
  command.Option("--unpack-timeout", &flags.limits.seconds, "How long unpacking may take")
      .Shown("S");
  command.Run(
      [&flags, action = command.name](Session& session) { return Run(session, action, flags); });
}

}  // namespace

void AddFirmwareCommand(Command& root) {
  Command& group = root.Add("firmware", "Unpack, boot, test and compare firmware images");
  Declare(group.Add("unpack", "Extract an image's files, and report on them"));
  Declare(group.Add("diff", "Compare two releases"));
}

}  // namespace blastcell::cli
