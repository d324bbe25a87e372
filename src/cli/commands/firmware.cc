#include <algorithm>

#include "base/text.h"
#include "cli/jobs.h"
#include "firmware/standin.h"
#include "firmware/summary.h"
#include "firmware/unpack.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;

struct Flags {
  std::vector<std::string> images;
  JobFlags job;
  firmware::UnpackLimits limits;
  bool boot = false;
  bool trust_ca = false;
  int64_t timeout = 300;
  int64_t jobs = 0;
  std::string shims;
  std::string cases;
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

void AddInput(Job& job, const char* input, const Path& image) {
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
  common.options.update(
      {{"boot", flags.boot}, {"trust_ca", flags.trust_ca}, {"timeout", flags.timeout}});
  if (flags.jobs != 0) common.options["jobs"] = flags.jobs;
  if (!flags.shims.empty()) AddInput(common, "shims", flags.shims);
  if (!flags.cases.empty()) AddInput(common, "cases", flags.cases);
  std::vector<Job> jobs;
  if (action == "diff") {
    if (flags.images.size() != 2) return Fail(Fault::kBadInput, "diff takes two images");
    AddInput(common, "a", flags.images[0]);
    AddInput(common, "b", flags.images[1]);
    jobs.push_back(common);
  } else {
    for (const Path& image : TRY(FindImages(flags.images))) {
      AddInput(jobs.emplace_back(common), "image", image);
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
  if (command.name != "unpack") {
    command.Option("--timeout", &flags.timeout, "How long a boot may take").Shown("S");
    command.Option("--shims", &flags.shims, "NVRAM values, files and the init").Shown("FILE");
    command.Option("--trust-ca", &flags.trust_ca, "Make the device trust the fake internet");
  }
  if (is_diff || command.name == "test") {
    command.Option("--cases", &flags.cases, "TOML or JSON Lines").Shown("FILE").required = !is_diff;
    command.Option("--jobs", &flags.jobs, "How many cases run at once").Shown("N");
  }
  if (is_diff) command.Option("--boot", &flags.boot, "Also compare services and egress");
  command.Run(
      [&flags, action = command.name](Session& session) { return Run(session, action, flags); });
}

void DeclareFetch(Command& command) {
  auto& names = command.Keep<std::vector<std::string>>();
  command.Option("ARCH", &names, "mipsel or arm").Required();
  command.Run([&names](Session& session) -> Expected<int> {
    Json releases;
    for (const std::string& name : names) {
      if (name != "mipsel" && name != "arm") return Fail(Fault::kBadInput, "ARCH is mipsel or arm");
      const std::string arch = name == "mipsel" ? "mips" : name;
      const firmware::StandIn standin = TRY(firmware::StandIn::Fetch(arch, "little", Say));
      releases[name] = standin.release;
    }
    if (session.json()) PrintJson(releases);
    return kExitOk;
  });
}

}  // namespace

void AddFirmwareCommand(Command& root) {
  Command& group = root.Add("firmware", "Unpack, boot, test and compare firmware images");
  Declare(group.Add("unpack", "Extract an image's files, and report on them"));
  Declare(group.Add("run", "Boot an image behind the fake internet, and probe it"));
  Declare(group.Add("test", "Boot an image once, and run each case in a fork"));
  Declare(group.Add("diff", "Compare two releases"));
  DeclareFetch(group.Add("fetch", "Get stand-in kernels now, to boot with no network later"));
}

}  // namespace blastcell::cli
