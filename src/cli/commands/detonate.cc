#include <fcntl.h>

#include <algorithm>
#include <map>
#include <random>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "behaviour/rules/rule.h"
#include "cli/samples.h"
#include "codec/codec.h"
#include "engine/network/profile.h"
#include "jobs/detonate/output/summary.h"
#include "jobs/detonate/settings.h"
#include "report/terminal.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;
constexpr size_t kMaxFullSummaries = 5;

struct DetonateFlags : JobFlags {
  std::vector<std::string> paths;
  std::vector<std::string> args;
  std::vector<std::string> passwords;
  double timeout = detonate::kDefaultTimeoutSeconds;
  std::string user;
  std::string template_name;
  std::string tier = "fast";
  std::string surroundings = "auto";
  std::string against;
  double deep_share = 0;
  double long_timeout = 0;
  std::string fork_at;
  std::vector<std::string> branches;
  std::string sigma;
  std::string yara;
  int64_t keep = 0;
  int64_t seed = -1;
  bool memory = false;
  bool real_sleeps = false;
  bool reboot = false;
  bool database = false;
  bool again = false;
};

// Adds one rule file, or those of a folder, to what every job gets.
Status AddRules(Job& job, const std::string& given, const std::string& input,
                const std::vector<std::string>& extensions) {
  if (given.empty()) return {};
  std::error_code error;
  const bool folder = fs::is_directory(given, error);
  const auto files = folder ? behaviour::RuleFiles(given, extensions) : std::vector<Path>{given};
  if (!files) return Fail(Fault::kBadInput, "--", input, ": ", files.error().message);
  if (files->empty())
    return Fail(Fault::kBadInput, "--", input, ": ", given, " holds no ", Join(extensions, " or "),
                " file");
  for (const Path& file : *files) {
    const auto readable = OpenFile(file, O_RDONLY | O_NONBLOCK);
    if (!readable) return Fail(Fault::kBadInput, "--", input, ": ", readable.error().message);
    Path name = folder ? file.lexically_relative(given) : file.filename();
    if (std::ranges::count(extensions, Lower(name.extension().native())) == 0)
      name += extensions[0];
    job.inputs.push_back({input / name, file});
  }
  return {};
}

// Words such as "offline:network=none". Those with the same name make one branch.
Expected<std::vector<detonate::BranchOptions>> ParseBranches(
    const std::vector<std::string>& words) {
  std::vector<detonate::BranchOptions> branches;
  for (const std::string& word : words) {
    const size_t colon = word.find(':');
    const size_t equals = word.find('=', colon);
    std::string key =
        equals == std::string::npos ? "" : Lower(Trim(word.substr(colon + 1, equals - colon - 1)));
    std::ranges::replace(key, '-', '_');
    if (key != "network" && key != "net_profile" && key != "setup") {
      return Fail(Fault::kBadInput, "--branch takes NAME:network=fake|none, NAME:net-profile=FILE ",
                  "or NAME:setup=COMMAND, not '", Printable(word), "'");
    }
    const std::string name = Lower(Trim(word.substr(0, colon)));
    std::string value = word.substr(equals + 1);
    if (key == "network") value = Lower(Trim(value));
    if (key == "net_profile") value = TRY(network::LoadProfile(value));
    auto branch = std::ranges::find(branches, name, &detonate::BranchOptions::name);
    if (branch == branches.end()) branch = branches.insert(branch, {.name = name});
    std::optional<std::string>& setting = key == "network" ? branch->network
                                          : key == "setup" ? branch->setup
                                                           : branch->net_profile;
    if (setting) return Fail(Fault::kBadInput, "--branch ", name, " has `", key, "` twice");
    setting = value;
  }
  return branches;
}

// The options that all samples share.
Expected<detonate::Options> DetonateOptions(const DetonateFlags& flags) {
  detonate::Options options{
      .args = flags.args,
      .user = flags.user,
      .timeout = flags.timeout,
      .template_ = flags.template_name,
      .passwords = flags.passwords,
      .memory = flags.memory,
      .skip_sleeps = !flags.real_sleeps,
      .reboot = flags.reboot,
      .database = flags.database,
      .keep = static_cast<double>(flags.keep),
      .tier = codec::FromWord<detonate::Tier>(Lower(flags.tier)).value_or(detonate::Tier::kFast),
      .surroundings = codec::FromWord<detonate::Surroundings>(Lower(flags.surroundings))
                          .value_or(detonate::Surroundings::kAuto),
      .deep_share = flags.deep_share};
  if (flags.long_timeout > 0) options.long_timeout = flags.long_timeout;
  if (!flags.branches.empty()) options.branches = TRY(ParseBranches(flags.branches));
  if (const auto seconds = codec::Decode<double>(flags.fork_at, "--fork-at")) {
    options.fork_at = *seconds;
  } else if (!flags.fork_at.empty()) {
    options.fork_at = flags.fork_at;
  }
  if (flags.seed >= 0) options.seed = flags.seed;
  TRY(flags.AddTo(options));
  TRY(detonate::Settings::From(options));
  for (const std::string& word : flags.args) {
    if (ValidUtf8(word) != word) return Fail(Fault::kBadInput, "arguments must be valid UTF-8");
  }
  return options;
}

Job JobForSample(Job job, detonate::Options options, const SampleSource& sample) {
  job.label = sample.label;
  options.name_base64 = Base64(sample.file.filename().native());
  job.options = codec::AsAny(options);
  if (const Status added = AddSample(job, sample, ""); !added) job.refusal = added.error();
  return job;
}

Status AddEarlierRelease(Job& job, const DetonateFlags& flags, size_t samples,
                         const Path& scratch) {
  if (flags.against.empty()) return {};
  const std::vector<SampleSource> earlier = TRY(FindSamples({flags.against}, flags, scratch));
  if (samples != 1 || earlier.size() != 1)
    return Fail(Fault::kBadInput, "--against compares one sample with one other");
  const Status added = AddSample(job, earlier[0], detonate::kAgainstInput);
  return added ? added : Within("--against", added.error());
}

// The closing table of a batch.
class BatchTable {
 public:
  void Add(const detonate::Report& report) {
    const std::string& verdict = codec::WordFor(report.verdict);
    ++counts_[verdict];
    rows_.push_back({report.sample.name, report.sample.sha256.substr(0, 12), verdict,
                     report.verdict == detonate::Verdict::kNoFindings ? ""
                     : IsAlarming(report.verdict) ? report.signatures.at(0).title
                                                  : report::Shorten(report.reasons.at(0), 70)});
  }

  void Show(size_t samples) const {
    std::vector<std::string> parts;
    parts.reserve(counts_.size() + 1);
    for (const auto& [verdict, count] : counts_) parts.push_back(Cat(count, ' ', verdict));
    if (samples >= rows_.size())
      parts.push_back(Cat(samples - rows_.size() + 1, " without a report"));
    Print("\n");
    PrintTable(rows_);
    Print(Cat('\n', report::Count(samples, "sample"), ": ", Join(parts, ", "), '\n'));
  }

  [[nodiscard]] size_t done() const { return rows_.size() - 1; }

 private:
  std::vector<std::vector<std::string>> rows_ = {{"SAMPLE", "SHA-256", "VERDICT", "WHY"}};
  std::map<std::string, size_t> counts_;
};

Expected<int> Detonate(Session& session, const DetonateFlags& flags) {
  detonate::Options options = TRY(DetonateOptions(flags));
  Job common{.kind = detonate::kJobName};
  TRY(AddRules(common, flags.sigma, detonate::kSigmaInput, {".yml", ".yaml"}));
  TRY(AddRules(common, flags.yara, detonate::kYaraInput, {".yar", ".yara"}));
  const TempFolder scratch = TRY(TempFolder::Create(Environment("TMPDIR", P_tmpdir)));
  const std::vector<SampleSource> samples =
      TRY(FindSamples(flags.paths, flags, scratch.path() / "samples"));
  TRY(AddEarlierRelease(common, flags, samples.size(), scratch.path() / "against"));
  const bool batch = samples.size() > 1;
  // As an option, the seed is the same in a replay.
  if (!batch && flags.seed < 0) options.seed = std::random_device()();
  common.reuse = batch && !flags.again && flags.keep == 0;
  std::vector<Job> jobs;
  jobs.reserve(samples.size());
  for (const SampleSource& sample : samples) jobs.push_back(JobForSample(common, options, sample));
  if (!batch && jobs[0].refusal) return Failure(*jobs[0].refusal);

  using detonate::Report;
  BatchTable table;
  ReportView<Report> view{.summary = detonate::Summary, .json_lines = true};
  for (const auto& [word, number] : codec::TypeOf<detonate::Verdict>().enumerators) {
    view.known_outcomes.push_back(word);
  }
  if (samples.size() > kMaxFullSummaries) {
    view.summary = [](const Report& report) {
      return Printable(Cat(report.sample.name, ": ", codec::WordFor(report.verdict)));
    };
  }
  view.outcomes = [&](const Report& report) {
    table.Add(report);
    if (batch) Say(Cat(table.done(), " of ", samples.size(), " done"));
    std::vector<std::string> verdicts = {codec::WordFor(report.verdict)};
    for (const Report& member : report.Members())
      verdicts.push_back(codec::WordFor(member.verdict));
    return verdicts;
  };
  view.lines = [](const Report& report) {
    std::vector<codec::Any> lines;
    for (const Report& member : report.Members()) lines.push_back(codec::AsAny(member));
    if (lines.empty()) lines.push_back(codec::AsAny(report));
    return lines;
  };
  const int status = TRY(RunJobs(session, flags, jobs, view));
  if (batch && !session.json() && !flags.detach) table.Show(samples.size());
  return status;
}

}  // namespace

void AddDetonateCommand(Command& root) {
  Command& command = root.Add("detonate", "Run files in a guest, and report what they did");
  auto& flags = command.Keep<DetonateFlags>();
  command
      .Option("PATH", flags.paths,
              "Files, folders, lock files, URLs, pkg:npm/NAME@VERSION or pkg:pypi/NAME@VERSION")
      .Required();
  command.Option("--timeout", flags.timeout, "Seconds until a sample is stopped (default: 60)")
      .Shown("S")
      .Range(0.001, detonate::kMaxTimeoutSeconds);
  command.Option("--user", flags.user, "Run it as this account, such as root (default: user)")
      .Shown("NAME");
  command.Option("--jobs", flags.parallel, "Run at most so many samples at once")
      .Shown("N")
      .Range(1, 1000);
  command.Option("--password", flags.passwords, "For archives, beside `infected`; repeatable")
      .Shown("P");
  command.Option("--tier", flags.tier, "A microVM (default), a whole PC, or that if need be")
      .OneOf({"fast", "deep", "auto"});
  command
      .Option("--deep-share", flags.deep_share,
              "Give this share of the samples a long run on the deep tier")
      .Shown("PERCENT")
      .Range(0, 100);
  command.Option("--long-timeout", flags.long_timeout, "For those (default: ten times --timeout)")
      .Shown("S")
      .Range(0.001, detonate::kMaxTimeoutSeconds);
  command
      .Option("--branch", flags.branches,
              "Also run a fork with network=none, net-profile=FILE or setup=COMMAND; repeatable")
      .Shown("NAME:KEY=VALUE");
  command.Option("--fork-at", flags.fork_at, "Where the branches leave the run (default: start)")
      .Shown("start|dns|vm-check|S");
  command.Option("--against", flags.against, "Report only what this earlier release does not do")
      .Shown("OTHER");
  command
      .Option("--surroundings", flags.surroundings,
              "A desktop, a CI runner, or that too if a package looks for it (default)")
      .OneOf({"auto", "desktop", "ci"});
  command.Option("--sigma", flags.sigma, "Also match these Sigma rules").Shown("DIR");
  command.Option("--yara", flags.yara, "Scan the sample, its files and its memory with these rules")
      .Shown("DIR");
  command.Option("--memory", flags.memory,
                 "Keep an image of the guest's RAM, and each process's memory");
  command.Option("--template", flags.template_name, "The guest (default: persona)").Shown("T");
  command.Option("--real-sleeps", flags.real_sleeps,
                 "Do not skip the time in which the guest only sleeps");
  command.Option("--reboot", flags.reboot, "Then reboot the guest, and watch again");
  command.Option("--database", flags.database,
                 "Link a decoy PostgreSQL, and report the queries that it gets");
  command.Option("--keep", flags.keep, "Keep the guest for so many seconds, for a shell")
      .Shown("S")
      .Range(1, detonate::kMaxKeepSeconds);
  command.Option("--seed", flags.seed, "Gives the guest's identity (default: random)")
      .Shown("N")
      .Range(0, UINT32_MAX);
  command.Option("--again", flags.again,
                 "In a batch, also run what has run before with these settings");
  flags.Declare(command);
  command.Rest("ARGS", flags.args);
  command.Run([&flags](Session& session) { return Detonate(session, flags); });
}

}  // namespace blastcell::cli
