#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <random>

#include "base/hash.h"
#include "base/text.h"
#include "cli/jobs.h"
#include "engine/network/profile.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/output/summary.h"
#include "jobs/detonate/rules/rule.h"
#include "jobs/detonate/sample.h"
#include "report/terminal.h"
#include "server/http/faults.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;
constexpr size_t kMaxSamples = 100'000;
constexpr size_t kMaxFullSummaries = 5;

struct Flags : JobFlags {
  std::vector<std::string> paths;
  std::vector<std::string> args;
  std::vector<std::string> passwords;
  double timeout = detonate::kDefaultTimeoutSeconds;
  std::string user;
  std::string template_name;
  std::string tier = "fast";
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

// A folder stands for the regular files below it. Links within it are not followed.
Expected<std::vector<Path>> FindSamples(const std::vector<std::string>& paths) {
  std::vector<Path> samples;
  for (const Path path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      samples.push_back(path);
      continue;
    }
    const size_t before = samples.size();
    for (fs::recursive_directory_iterator at(path, error), end; at != end; at.increment(error)) {
      if (std::error_code ignored; fs::is_regular_file(at->symlink_status(ignored)))
        samples.push_back(*at);
      if (samples.size() > kMaxSamples)
        return Fail(Fault::kBadInput, "there are over ", kMaxSamples, " samples");
    }
    if (error) return Fail(Fault::kBadInput, "cannot read ", path, ": ", error.message());
    if (samples.size() == before)
      return Fail(Fault::kBadInput, "the folder ", path, " holds no files");
    std::sort(samples.begin() + before, samples.end());
  }
  return samples;
}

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

// Adds one rule file, or those of a folder, to what every job gets.
Status AddRules(Job& job, const std::string& given, const std::string& input,
                const std::vector<std::string>& extensions) {
  if (given.empty()) return {};
  std::error_code error;
  const bool folder = fs::is_directory(given, error);
  const auto files = folder ? detonate::RuleFiles(given, extensions) : std::vector<Path>{given};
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
Expected<Json> ParseBranches(const std::vector<std::string>& words) {
  Json branches = Json::array();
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
    const auto known = std::find_if(branches.begin(), branches.end(),
                                    [&](const Json& branch) { return branch["name"] == name; });
    Json& branch = known != branches.end() ? *known : branches.emplace_back(Json{{"name", name}});
    if (branch.contains(key))
      return Fail(Fault::kBadInput, "--branch ", name, " has `", key, "` twice");
    branch[key] = value;
  }
  return branches;
}

Expected<Job> CommonJob(const Flags& flags) {
  Job job{.kind = "detonation"};
  job.options = {{"timeout", flags.timeout},     {"args", flags.args},
                 {"user", flags.user},           {"template", flags.template_name},
                 {"passwords", flags.passwords}, {"tier", flags.tier},
                 {"memory", flags.memory},       {"skip_sleeps", !flags.real_sleeps},
                 {"reboot", flags.reboot},       {"keep", flags.keep}};
  if (flags.deep_share > 0) job.options["deep_share"] = flags.deep_share;
  if (flags.long_timeout > 0) job.options["long_timeout"] = flags.long_timeout;
  if (!flags.branches.empty()) job.options["branches"] = TRY(ParseBranches(flags.branches));
  if (!flags.fork_at.empty()) {
    const Json number = ParseJson(flags.fork_at).value_or(Json());
    job.options["fork_at"] = number.is_number() ? number : Json(flags.fork_at);
  }
  if (flags.database) job.options["database"] = true;
  if (flags.seed >= 0) job.options["seed"] = flags.seed;
  TRY(detonate::Options::Read(job.options));
  for (const std::string& word : flags.args) {
    if (ValidUtf8(word) != word) return Fail(Fault::kBadInput, "arguments must be valid UTF-8");
  }
  TRY(AddRules(job, flags.sigma, detonate::kSigmaInput, {".yml", ".yaml"}));
  TRY(AddRules(job, flags.yara, detonate::kYaraInput, {".yar", ".yara"}));
  return job;
}

Job JobFor(Job job, const Path& path) {
  job.label = path;
  job.options["name_base64"] = Base64(path.filename().native());
  job.inputs.push_back({detonate::kSampleInput, path});
  if (const Status usable = CheckSample(path); !usable) job.refusal = usable.error();
  return job;
}

// The closing table of a batch.
class Tally {
 public:
  void Add(const Json& report) {
    const Json& signatures = Member(report, "signatures");
    const std::string verdict = Text(report, "verdict");
    const bool alarming = verdict == "malicious" || verdict == "suspicious";
    ++counts_[verdict];
    rows_.push_back({Text(Member(report, "sample"), "name"),
                     Text(Member(report, "sample"), "sha256").substr(0, 12), verdict,
                     verdict == "no_findings" ? ""
                     : alarming               ? Text(signatures[0], "title")
                                : report::Shorten(Texts(report, "reasons").at(0), 70)});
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

Expected<int> Detonate(Session& session, const Flags& flags) {
  const std::vector<Path> samples = TRY(FindSamples(flags.paths));
  Job common = TRY(CommonJob(flags));
  const bool batch = samples.size() > 1;
  // As an option, the seed is the same in a replay.
  if (!batch && flags.seed < 0) common.options["seed"] = std::random_device()();
  common.reuse = batch && !flags.again && flags.keep == 0;
  std::vector<Job> jobs;
  jobs.reserve(samples.size());
  for (const Path& path : samples) jobs.push_back(JobFor(common, path));
  if (!batch && jobs[0].refusal) return Failure(*jobs[0].refusal);

  Tally tally;
  ReportView view{.summary = detonate::Summary,
                  .known_outcomes = {"malicious", "suspicious", "no_findings", "inconclusive"},
                  .json_lines = true};
  if (samples.size() > kMaxFullSummaries) {
    view.summary = [](const Json& report) {
      return Printable(Cat(Text(report["sample"], "name"), ": ", Text(report, "verdict")));
    };
  }
  view.outcomes = [&](const Json& report) {
    tally.Add(report);
    if (batch) Say(Cat(tally.done(), " of ", samples.size(), " done"));
    std::vector<std::string> verdicts = {Text(report, "verdict")};
    for (const Json& member : Member(report, "members"))
      verdicts.push_back(Text(member, "verdict"));
    return verdicts;
  };
  view.lines = [](const Json& report) {
    return report.contains("members") ? report["members"].get<std::vector<Json>>()
                                      : std::vector<Json>(1, report);
  };
  const int status = TRY(RunJobs(session, flags, std::move(jobs), view));
  if (batch && !session.json() && !flags.detach) tally.Show(samples.size());
  return status;
}

}  // namespace

void AddDetonateCommand(Command& root) {
  Command& command = root.Add("detonate", "Run files in a guest, and report what they did");
  auto& flags = command.Keep<Flags>();
  command
      .Option("PATH", flags.paths,
              "Programs, scripts, packages, archives or mail, or folders of them")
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
      .Range(1, 86'400);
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
