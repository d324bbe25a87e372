#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "base/text_file.h"
#include "cli/firmware_inputs.h"
#include "cli/jobs.h"
#include "cli/output.h"
#include "engine/templates/built_in.h"
#include "jobs/firmware/judge/outcomes.h"
#include "jobs/firmware/output/summary.h"
#include "jobs/firmware/standin.h"
#include "jobs/firmware/unpack.h"

namespace blastcell::cli {
namespace {

constexpr char kFeedHelp[] = "The NVD's JSON 2.0 files, to list known vulnerabilities";

struct FirmwareFlags {
  std::vector<std::string> images;
  JobFlags job;
  firmware::Options options;
  int64_t jobs = 0;  // 0: the default.
  std::string shims;
  std::string cases;
  std::string feed;
  std::string snapshot;
  std::string corpus;
  int64_t seconds = firmware::kDefaultFuzzSeconds;
  bool blind = false;
  bool no_rewind = false;
  int64_t root = -1;
  int64_t wait_for = 0;
};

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
  if (flags.no_rewind) options.rewind = false;
  if (flags.root != -1) options.root = flags.root;
  if (flags.wait_for != 0) options.wait_for = flags.wait_for;
  if (!flags.snapshot.empty()) options.snapshot = flags.snapshot;
  if (flags.images.empty() == flags.snapshot.empty()) {
    return Fail(Fault::kBadInput, "give either IMAGE or --snapshot");
  }
  if (flags.feed.empty() && std::ranges::count(flags.job.fail_on, "vulnerable") != 0) {
    return Fail(Fault::kBadInput, "--fail-on vulnerable needs a --feed");
  }
  TRY(flags.job.AddTo(options));
  Job common = {.kind = firmware::kJobName};
  if (!flags.shims.empty()) options.names.shims = AddFirmwareInput(common, "shims", flags.shims);
  if (!flags.cases.empty()) options.names.cases = AddFirmwareInput(common, "cases", flags.cases);
  if (!flags.corpus.empty())
    options.names.corpus = AddFirmwareInput(common, "corpus", flags.corpus);
  if (!flags.feed.empty()) AddFirmwareInput(common, "feed", TRY(ReduceFeed(flags.feed)));
  const TempFolder scratch = TRY(TempFolder::Create(std::filesystem::temp_directory_path()));
  const std::vector<Path> images = TRY(FindImages(flags.images, scratch.path()));
  std::vector<Job> jobs;
  if (options.snapshot) {
    common.label = ValidUtf8(flags.snapshot);
    jobs.emplace_back(common).options = codec::AsAny(options);
  } else if (options.action == firmware::Action::kDiff) {
    if (images.size() != 2) return Fail(Fault::kBadInput, "diff takes two images");
    options.names.a = AddFirmwareInput(common, "a", images[0]);
    options.names.b = AddFirmwareInput(common, "b", images[1]);
    jobs.emplace_back(common).options = codec::AsAny(options);
  } else {
    if (options.action == firmware::Action::kFuzz && images.size() != 1) {
      return Fail(Fault::kBadInput, "fuzz takes one image");
    }
    for (const Path& image : images) {
      options.names.image = AddFirmwareInput(jobs.emplace_back(common), "image", image);
      jobs.back().options = codec::AsAny(options);
    }
  }
  const ReportView<firmware::Report> view = {firmware::Summary, firmware::KnownOutcomes(),
                                             firmware::Outcomes, jobs.size() > 1};
  return RunJobs(session, flags.job, jobs, view);
}

// --out is emptied before the job runs, so its corpus waits under another name until there is a
// newer one.
Expected<int> RunFuzzing(Session& session, FirmwareFlags flags) {
  flags.options.seconds = flags.seconds;
  flags.options.blind = flags.blind;
  if (flags.job.out.empty()) return RunFirmware(session, flags);
  const Path newest = Path(flags.job.out) / firmware::kCorpusFile;
  const Path earlier = Path(flags.job.out) / "corpus.earlier.jsonl";
  if (Exists(newest) && rename(newest.c_str(), earlier.c_str()) != 0) {
    return FailErrno("--out: cannot keep ", newest);
  }
  std::error_code unknown;
  const bool names_it = std::filesystem::weakly_canonical(flags.corpus, unknown) ==
                        std::filesystem::weakly_canonical(newest, unknown);
  const bool resumes = Exists(earlier) && (flags.corpus.empty() || names_it);
  if (resumes) flags.corpus = earlier;
  Expected<int> status = RunFirmware(session, flags);
  if (resumes && Exists(newest)) RemoveTree(earlier);
  return status;
}

void DeclareFirmwareAction(Command& command, firmware::Action action) {
  auto& flags = command.Keep<FirmwareFlags>();
  firmware::Options& options = flags.options;
  options.action = action;
  const bool is_diff = action == firmware::Action::kDiff;
  const bool needs_cases = action == firmware::Action::kTest || action == firmware::Action::kFuzz;
  command
      .Option("IMAGE", &flags.images,
              is_diff ? "Two images" : "Images, extracted roots, or folders of them")
      .required = !needs_cases;
  flags.job.Declare(command);
  command.Option("--root", &flags.root, "Which of its filesystems is the root").Shown("ID");
  if (!is_diff) command.Option("--feed", &flags.feed, kFeedHelp).Shown("PATH");
  command.Option("--max-size", &options.max_size, "What an image may expand to").Shown("MIB");
  command.Option("--max-files", &options.max_files, "How many files it may hold").Shown("N");
  command.Option("--max-depth", &options.max_depth, "How deep its layers may nest").Shown("N");
  command.Option("--unpack-timeout", &options.unpack_timeout, "How long unpacking may take")
      .Shown("S");
  if (action != firmware::Action::kUnpack) {
    command.Option("--timeout", &options.timeout, "How long a boot may take, with its repairs")
        .Shown("S");
    command.Option("--wait-for", &flags.wait_for, "Wait for this TCP port, not the web server")
        .Shown("PORT");
    command.Option("--shims", &flags.shims, "What stands in for its hardware").Shown("FILE");
    command.Option("--trust-ca", &options.trust_ca, "Make the device trust the fake internet");
    command.Option("--syscalls", &options.syscalls, "Record the device's system calls");
    command.Option("--nested", &options.nested, "Run the emulator in a microVM even without KVM");
    command.Rest("PROGRAM", options.program);
  }
  if (is_diff || needs_cases) {
    command.Option("--cases", &flags.cases, "TOML or JSON Lines").Shown("FILE").required = !is_diff;
    command.Option("--jobs", &flags.jobs, "How many cases run at once").Shown("N");
    command.Option("--no-rewind", &flags.no_rewind, "Give each case a new VMM");
  }
  if (needs_cases) {
    command.Option("--snapshot", &flags.snapshot, "A booted device, in place of IMAGE").Shown("ID");
  }
  if (action == firmware::Action::kFuzz) {
    command.Option("--seconds", &flags.seconds, "How long to fuzz (default: 300)").Shown("N");
    command.Option("--corpus", &flags.corpus, "An earlier corpus.jsonl (default: that in --out)")
        .Shown("FILE");
    command.Option("--blind", &flags.blind, "Mutate without coverage");
  }
  if (is_diff) command.Option("--boot", &options.boot, "Also compare services and egress");
  command.Run([&flags, action](Session& session) {
    return action == firmware::Action::kFuzz ? RunFuzzing(session, flags)
                                             : RunFirmware(session, flags);
  });
}

// `given` is a report.json, the folder that holds one, or a job's id.
Expected<firmware::Report> ReadFirmwareReport(Session& session, const std::string& given) {
  if (!Exists(given) && given.starts_with("job_")) {
    client::Client* api = TRY(session.Api());
    return api->Get<firmware::Report>(Cat("/v1/jobs/", http::Escape(given), "/report"));
  }
  const Path file =
      std::filesystem::is_directory(given) ? Path(given) / "report.json" : Path(given);
  const std::string text = TRY(ReadFile(file, 256 << 20).and_then(NormalizeText));
  return codec::Decode<firmware::Report>(text, file.native(), codec::Unknown::kSkip);
}

Expected<int> Recheck(Session& session, const std::string& given, const std::string& feed) {
  firmware::Report report = TRY(ReadFirmwareReport(session, given));
  const auto has_cpes = [](const firmware::Component& one) { return one.cpes.has_value(); };
  if (std::ranges::none_of(ItemsOf(report.components), has_cpes)) {
    return Fail(Fault::kBadInput,
                "that report has no components with CPEs; unpack its image again");
  }
  JudgeVulnerabilities(TRY(ReduceFeed(feed).and_then(firmware::ReadFeed)), report);
  if (session.json()) {
    PrintJson(report);
  } else {
    Print(Summary(report));
  }
  return kExitOk;
}

void DeclareFirmwareRecheck(Command& command) {
  auto& given = command.Keep<std::string>();
  auto& feed = command.Keep<std::string>();
  command.Option("REPORT", &given, "A report.json, its folder, or a job's id").Required();
  command.Option("--feed", &feed, kFeedHelp).Shown("PATH").Required();
  command.Run([&](Session& session) { return Recheck(session, given, feed); });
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
    if (processor == processors.end()) {
      TRY(templates::FetchBuiltIn(firmware::kUnblobTemplate, Say));
      TRY(FetchPart(jobs::Part::kUnblob, "x86_64", Say));
      continue;
    }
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
  std::vector<std::string> known = {"unblob"};
  for (const firmware::Processor& one : firmware::Processors()) known.push_back(one.name);
  command.Option("ARCH", &names, "The images' processors, or unblob").Required().OneOf(known);
  command.Option("--user-mode", &user_mode, "Get what single programs need instead");
  auto& libraries = command.Keep<bool>();
  command.Option("--c-libraries", &libraries, "Build musl and uClibc for detonations instead");
  command.Run([&](Session& session) {
    return libraries ? FetchCLibraries(names) : FetchStandIns(session, names, user_mode);
  });
}

}  // namespace

void AddFirmwareCommand(Command& root) {
  Command& group = root.Add("firmware", "Unpack, boot, test, fuzz and compare firmware images");
  const auto add = [&](firmware::Action action, const char* help) {
    DeclareFirmwareAction(group.Add(codec::WordFor(action), help), action);
  };
  add(firmware::Action::kUnpack, "Extract an image's files, and report on them");
  add(firmware::Action::kRun, "Boot an image behind the fake internet, and probe it");
  add(firmware::Action::kTest, "Boot an image once, and run each case in a fork");
  add(firmware::Action::kFuzz, "Mutate the cases' requests, guided by coverage");
  add(firmware::Action::kDiff, "Compare two releases");
  DeclareFirmwareRecheck(group.Add("recheck", "Check a report against a newer feed"));
  DeclareFirmwareFetch(
      group.Add("fetch", "Get stand-in kernels now, to boot with no network later"));
}

}  // namespace blastcell::cli
