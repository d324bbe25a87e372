// The tools that start a job.
#include "base/install.h"
#include "base/text.h"
#include "cli/mcp/tools.h"
#include "cli/samples.h"
#include "cli/triage_inputs.h"
#include "engine/templates/inputs.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/report.h"
#include "jobs/firmware/options.h"
#include "jobs/triage/options.h"
#include "jobs/triage/source.h"
#include "server/client/messages/jobs.h"

namespace blastcell::cli::mcp {
namespace {

struct DetonateArguments {
  std::string sample;
  std::vector<std::string> args;
  std::string user;
  double timeout = detonate::kDefaultTimeoutSeconds;

  static void Annotate(codec::Notes<DetonateArguments>& notes) {
    notes.HasDefaults();
    notes(&DetonateArguments::sample)
        .Required()
        .About("The path of a file, or pkg:npm/NAME@VERSION or pkg:pypi/NAME@VERSION.");
    notes(&DetonateArguments::user).About("Who runs it, such as root.");
    notes(&DetonateArguments::timeout).About("In seconds.");
  }
};
BOOST_DESCRIBE_STRUCT(DetonateArguments, (), (sample, args, user, timeout))

struct TriageArguments {
  std::string file;
  std::optional<int64_t> attempts;

  static void Annotate(codec::Notes<TriageArguments>& notes) {
    notes(&TriageArguments::file).About("The path of a triage file.");
    notes(&TriageArguments::attempts).About("For each version.");
  }
};
BOOST_DESCRIBE_STRUCT(TriageArguments, (), (file, attempts))

struct FirmwareArguments {
  std::string image;
  bool boot = false;
  std::optional<std::string> cases;

  static void Annotate(codec::Notes<FirmwareArguments>& notes) {
    notes(&FirmwareArguments::image).About("The path of a firmware image.");
    notes(&FirmwareArguments::boot).Defaulted().About("Also boot it, and list its services.");
    notes(&FirmwareArguments::cases).About("The path of a case file, to boot it and run those.");
  }
};
BOOST_DESCRIBE_STRUCT(FirmwareArguments, (), (image, boot, cases))

// An assistant may be talked into anything, so it gets no file that the user has not laid out.
Expected<Path> Below(const Path& root, const Path& given) {
  std::error_code error;
  const Path path = std::filesystem::canonical(root / given, error);
  const Path relative = path.lexically_relative(root);
  if (!error && !relative.empty() && *relative.begin() != "..") return path;
  return Fail(Fault::kBadInput, given, " is no file below ", root);
}

Expected<Result> Queue(Session& session, const Job& job) {
  client::Client& api = *TRY(session.Api());
  api::JobRequest request;
  request.kind = job.kind;
  request.label = ValidUtf8(job.label.substr(0, 255));
  request.options = job.options;
  request.metadata = {{"via", "mcp"}};
  request.upload = TRY(UploadInputs(api, job.inputs));
  const auto queued = TRY(api.Post<model::Job>("/v1/jobs", request));
  return Result{Cat("Job ", queued.id, " is queued. Call get_job for its result.")};
}

Expected<Result> Detonate(Session& session, const Path& root, const DetonateArguments& given) {
  const TempFolder scratch = TRY(TempFolder::Create(std::filesystem::temp_directory_path()));
  SampleSource sample{given.sample};
  if (Lower(given.sample).starts_with("pkg:") && !Exists(given.sample)) {
    sample = TRY(FindSamples({given.sample}, {}, scratch.path())).at(0);
  } else {
    sample.file = TRY(Below(root, given.sample));
  }
  const detonate::Options options{.name = ValidUtf8(sample.file.filename().native()),
                                  .args = given.args,
                                  .user = given.user,
                                  .timeout = given.timeout};
  Job job{detonate::kJobName, sample.label, codec::AsAny(options)};
  TRY(AddSample(job, sample, ""));
  return Queue(session, job);
}

// The address of a repository or an image could carry data to any host.
Status CheckOnlyRegistries(const triage::Source& source) {
  if (source.AsksOnlyRegistries()) return {};
  return templates::Mistake(source.where, "only package registries are asked here; the user can ",
                            "run `blastcell triage` on this file");
}

Expected<Result> Triage(Session& session, const Path& root, const TriageArguments& given) {
  const Path file = TRY(Below(root, given.file));
  const templates::Node document = TRY(templates::ReadDocument(file, given.file));
  TRY(triage::FindSource(document, file.parent_path()).and_then(CheckOnlyRegistries));
  const TempFolder scratch = TRY(TempFolder::Create(std::filesystem::temp_directory_path()));
  const TriageInputs gathered = TRY(GatherTriage(file, scratch.path()));
  for (const triage::VersionSpec& version : gathered.spec.versions) {
    if (!version.target.allow.empty()) {
      return templates::Mistake(given.file, "has `allow`, but no real host is allowed here");
    }
  }
  for (const templates::Line& named : gathered.spec.Files()) {
    TRY(Below(root, file.parent_path() / named.text));
  }
  const triage::Options options{.file = file.filename(), .attempts = given.attempts};
  return Queue(session,
               {triage::kJobName, gathered.spec.id, codec::AsAny(options), gathered.inputs});
}

Expected<Result> Firmware(Session& session, const Path& root, const FirmwareArguments& given) {
  using firmware::Action;
  const Path image = TRY(Below(root, given.image));
  firmware::Options options;
  options.action = given.cases ? Action::kTest : given.boot ? Action::kRun : Action::kUnpack;
  options.names.image = ValidUtf8(image.filename().native());
  Job job{firmware::kJobName, given.image, codec::AsAny(options), {{"image", image}}};
  if (given.cases) job.inputs.push_back({"cases", TRY(Below(root, *given.cases))});
  return Queue(session, job);
}

}  // namespace

std::vector<Tool> SubmittingTools(Session& session, const Path& root) {
  return {
      MakeTool<DetonateArguments>(
          "detonate", "Run a suspicious file or a package in a new VM, to see what it does.", false,
          std::bind_front(Detonate, std::ref(session), root)),
      MakeTool<TriageArguments>(
          "triage",
          "Run a vulnerability report's PoC against versions of its target. A triage file is TOML, "
          "such as: id = \"T-1\"; purl = \"pkg:npm/NAME\"; versions = \">=1.0,<1.3\"; poc = "
          "\"poc.js\"; command = \"node {poc}\"; [oracle] output = \"TEXT THAT PROVES IT\", with "
          "each on a line of its own.",
          false, std::bind_front(Triage, std::ref(session), root)),
      MakeTool<FirmwareArguments>(
          "firmware", "Unpack a firmware image, and list its components and weaknesses.", false,
          std::bind_front(Firmware, std::ref(session), root))};
}

}  // namespace blastcell::cli::mcp
