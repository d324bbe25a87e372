#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "cli/jobs.h"
#include "cli/output.h"
#include "jobs/firmware/judge/outcomes.h"
#include "jobs/firmware/output/summary.h"
#include "jobs/firmware/standin.h"

namespace blastcell::cli {
namespace {

struct FirmwareFlags {
  std::vector<std::string> images;
  JobFlags job;
  firmware::Options options;
  int64_t jobs = 0;  // 0: the default.
  std::string shims;
  std::string cases;
};

// The files that the paths name, in order; a folder stands for all that is in it and not hidden.
Expected<std::vector<Path>> FindImages(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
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

// Returns what the file is called.
std::string AddFirmwareInput(Job& job, const char* input, const Path& file) {
  job.label = ValidUtf8(file.filename().native());
  job.inputs.push_back({input, file});
  return job.label;
}

Expected<int> RunFirmware(Session& session, const FirmwareFlags& flags) {
  firmware::Options options = flags.options;
  for (const std::string& word : options.program) {
    if (ValidUtf8(word) != word) return Fail(Fault::kBadInput, "a program's words must be UTF-8");
  }
  if (flags.jobs != 0) options.jobs = flags.jobs;
  TRY(flags.job.AddTo(options));
  Job common = {.kind = firmware::kJobName};
  if (!flags.shims.empty()) options.names.shims = AddFirmwareInput(common, "shims", flags.shims);
  if (!flags.cases.empty()) options.names.cases = AddFirmwareInput(common, "cases", flags.cases);
  std::vector<Job> jobs;
  if (options.action == firmware::Action::kDiff) {
    if (flags.images.size() != 2) return Fail(Fault::kBadInput, "diff takes two images");
    options.names.a = AddFirmwareInput(common, "a", flags.images[0]);
    options.names.b = AddFirmwareInput(common, "b", flags.images[1]);
    jobs.emplace_back(common).options = codec::AsAny(options);
  } else {
    for (const Path& image : TRY(FindImages(flags.images))) {
      options.names.image = AddFirmwareInput(jobs.emplace_back(common), "image", image);
      jobs.back().options = codec::AsAny(options);
    }
  }
  const ReportView<firmware::Report> view = {firmware::Summary, firmware::KnownOutcomes(),
                                             firmware::Outcomes, jobs.size() > 1};
  return RunJobs(session, flags.job, jobs, view);
}

void DeclareFirmwareAction(Command& command, firmware::Action action) {
  auto& flags = command.Keep<FirmwareFlags>();
  firmware::Options& options = flags.options;
  options.action = action;
  const bool is_diff = action == firmware::Action::kDiff;
  command.Option("IMAGE", &flags.images, is_diff ? "Two images" : "Images, or folders of them")
      .Required();
  flags.job.Declare(command);
  command.Option("--max-size", &options.max_size, "What an image may expand to").Shown("MIB");
  command.Option("--max-files", &options.max_files, "How many files it may hold").Shown("N");
  command.Option("--max-depth", &options.max_depth, "How deep its layers may nest").Shown("N");
  command.Option("--unpack-timeout", &options.unpack_timeout, "How long unpacking may take")
      .Shown("S");
  if (action != firmware::Action::kUnpack) {
    command.Option("--timeout", &options.timeout, "How long a boot may take").Shown("S");
    command.Option("--shims", &flags.shims, "NVRAM values, files and the init").Shown("FILE");
    command.Option("--trust-ca", &options.trust_ca, "Make the device trust the fake internet");
    command.Option("--syscalls", &options.syscalls, "Record the device's system calls");
    command.Option("--nested", &options.nested, "Run the emulator in a microVM even without KVM");
    command.Rest("PROGRAM", options.program);
  }
  if (is_diff || action == firmware::Action::kTest) {
    command.Option("--cases", &flags.cases, "TOML or JSON Lines").Shown("FILE").required = !is_diff;
    command.Option("--jobs", &flags.jobs, "How many cases run at once").Shown("N");
  }
  if (is_diff) command.Option("--boot", &options.boot, "Also compare services and egress");
  command.Run([&flags](Session& session) { return RunFirmware(session, flags); });
}

Expected<int> FetchStandIns(Session& session, const std::vector<std::string>& names,
                            bool user_mode) {
  using Mode = firmware::StandIn::Mode;
  const auto& processors = firmware::Processors();
  // A host that may turn out to have KVM needs the microVM's kernel too.
  const Mode whole = Lower(Environment("BLASTCELL_ACCEL")) == "tcg" ? Mode::kDirect : Mode::kNested;
  std::map<std::string, std::string> releases;
  for (const std::string& name : names) {
    const auto processor = std::ranges::find(processors, name, &firmware::Processor::name);
    const auto standin =
        TRY(firmware::StandIn::Fetch(*processor, user_mode ? Mode::kUserMode : whole, Say));
    releases[name] = TRY(standin.Release());
  }
  if (session.json()) PrintJson(releases);
  return kExitOk;
}

Expected<int> FetchCLibraries(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    for (const jobs::Part part : {jobs::Part::kMusl, jobs::Part::kUclibc}) {
      TRY(FetchPart(part, name, Say));
    }
  }
  return kExitOk;
}

void DeclareFirmwareFetch(Command& command) {
  auto& names = command.Keep<std::vector<std::string>>();
  auto& user_mode = command.Keep<bool>();
  std::vector<std::string> known;
  for (const firmware::Processor& one : firmware::Processors()) known.push_back(one.name);
  command.Option("ARCH", &names, "The images' processors").Required().OneOf(known);
  command.Option("--user-mode", &user_mode, "Get what single programs need instead");
  auto& libraries = command.Keep<bool>();
  command.Option("--c-libraries", &libraries, "Build musl and uClibc for detonations instead");
  command.Run([&](Session& session) {
    return libraries ? FetchCLibraries(names) : FetchStandIns(session, names, user_mode);
  });
}

}  // namespace

void AddFirmwareCommand(Command& root) {
  Command& group = root.Add("firmware", "Unpack, boot, test and compare firmware images");
  const auto add = [&](firmware::Action action, const char* help) {
    DeclareFirmwareAction(group.Add(codec::WordFor(action), help), action);
  };
  add(firmware::Action::kUnpack, "Extract an image's files, and report on them");
  add(firmware::Action::kRun, "Boot an image behind the fake internet, and probe it");
  add(firmware::Action::kTest, "Boot an image once, and run each case in a fork");
  add(firmware::Action::kDiff, "Compare two releases");
  DeclareFirmwareFetch(
      group.Add("fetch", "Get stand-in kernels now, to boot with no network later"));
}

}  // namespace blastcell::cli
