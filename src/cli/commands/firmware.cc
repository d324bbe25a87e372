#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "cli/jobs.h"
#include "jobs/firmware/standin.h"
#include "jobs/firmware/summary.h"
#include "jobs/firmware/unpack.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;

struct Flags {
  std::vector<std::string> images;
  JobFlags job;
  firmware::UnpackLimits limits;
  bool boot = false;
  bool trust_ca = false;
  bool nested = false;
  bool syscalls = false;
  std::vector<std::string> program;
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
  if (flags.nested) common.options["nested"] = true;
  if (flags.syscalls) common.options["syscalls"] = true;
  for (const std::string& word : flags.program) {
    if (ValidUtf8(word) != word) return Fail(Fault::kBadInput, "a program's words must be UTF-8");
    common.options["program"].push_back(word);
  }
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
    command.Option("--syscalls", &flags.syscalls, "Record the device's system calls");
    command.Option("--nested", &flags.nested, "Run the emulator in a microVM even without KVM");
    command.Rest("PROGRAM", flags.program);
  }
  if (is_diff || command.name == "test") {
    command.Option("--cases", &flags.cases, "TOML or JSON Lines").Shown("FILE").required = !is_diff;
    command.Option("--jobs", &flags.jobs, "How many cases run at once").Shown("N");
  }
  if (is_diff) command.Option("--boot", &flags.boot, "Also compare services and egress");
  command.Run(
      [&flags, action = command.name](Session& session) { return Run(session, action, flags); });
}

Expected<int> Fetch(Session& session, const std::vector<std::string>& names, bool user_mode) {
  using Mode = firmware::StandIn::Mode;
  const auto& processors = firmware::Processors();
  // A host that may turn out to have KVM needs the microVM's kernel too.
  const Mode whole = Lower(Environment("BLASTCELL_ACCEL")) == "tcg" ? Mode::kDirect : Mode::kNested;
  Json releases;
  for (const std::string& name : names) {
    const auto processor = std::ranges::find(processors, name, &firmware::Processor::name);
    const auto standin =
        TRY(firmware::StandIn::Fetch(*processor, user_mode ? Mode::kUserMode : whole, Say));
    releases[name] = TRY(standin.Release());
  }
  if (session.json()) PrintJson(releases);
  return kExitOk;
}

void DeclareFetch(Command& command) {
  auto& names = command.Keep<std::vector<std::string>>();
  auto& user_mode = command.Keep<bool>();
  std::vector<std::string> known;
  for (const firmware::Processor& one : firmware::Processors()) known.push_back(one.name);
  command.Option("ARCH", &names, "The images' processors").Required().OneOf(known);
  command.Option("--user-mode", &user_mode, "Get what single programs need instead");
  command.Run([&](Session& session) { return Fetch(session, names, user_mode); });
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
