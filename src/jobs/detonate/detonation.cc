#include "jobs/detonate/detonation.h"

#include <fcntl.h>

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "codec/json.h"
#include "engine/network/decoy.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/shell.h"
#include "jobs/detonate/database.h"
#include "jobs/detonate/launch.h"
#include "jobs/detonate/memory.h"
#include "jobs/detonate/narrator.h"
#include "jobs/detonate/output/iocs.h"
#include "jobs/detonate/output/members.h"
#include "jobs/detonate/reboot.h"
#include "jobs/detonate/rules/signatures.h"
#include "jobs/detonate/starvation.h"
#include "report/envelope.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::MarkIncomplete;
constexpr Millis kTtlMargin = 30min;  // For all that surrounds the run itself.

// To sort its answers, the resolver connects a datagram socket to each, and sends nothing.
void DropResolverProbes(Activity& activity, const Json& network) {
  std::set<std::string> silent;
  for (const Json& lookup : Member(network, "dns")) {
    for (const std::string& answer : Texts(lookup, "answers")) silent.insert(answer);
  }
  for (const Json& connection : Member(network, "connections")) {
    if (Text(connection, "protocol") == "udp") silent.erase(Text(connection, "address"));
  }
  std::erase_if(activity.sockets, [&](const SocketEvent& event) {
    return event.protocol == "udp" && event.action == "connect" && silent.contains(event.address);
  });
}

class Detonation {
 public:
  explicit Detonation(const Trial& trial)
      : bench_(trial.bench),
        context_(bench_.context),
        options_(trial.options),
        sample_(trial.sample),
        output_(trial.output),
        launch_(Launch::Plan(sample_, options_)),
        evidence_(output_),
        narrator_(context_.progress) {
    report_["sample"] = sample_.ToJson();
  }

  // Runs the sample from its start.
  Status Begin(Fork& fork) {
    origin_ = TRY(ResolveGuest(context_, launch_, options_.tier));
    sandbox::Options options = TRY(GuestOptions(options_.network));
    const Json clock = codec::ToJson(options_.clock.Apply(*origin_, options));
    started_at_ = options.clock.value_or(WallMillis());
    sandbox::ScopedSandbox guest(context_.lab, TRY(context_.lab.Create(origin_, options)));
    TRY(Attend(*guest));
    Configure(*guest);
    report::AddEnvironment(report_, clock);
    placed_ = TRY(launch_.Prepare(*guest, sample_));
    if (!options_.branches.empty()) {
      settings_.fork_at = options_.fork_at;
      settings_.on_fork = [&](CheckpointPtr checkpoint, int64_t time_ms) {
        report_["forked_at_ms"] = time_ms;
        Tolerate("cannot fork the guest", TakeFork(*guest, std::move(checkpoint), fork));
      };
    }
    context_.progress(Cat("running it as ", launch_.command.user, " for up to ",
                          report::FormatDuration(options_.timeout.count())));
    run_ = TRY(Watch(*guest, settings_, activity_));
    return Finish(std::move(guest), options, options_.keep);
  }

  // Lets it go on from a fork.
  Status Resume(const Fork& fork, const Branch& branch) {
    origin_ = fork.origin;
    report_ = *fork.report;
    placed_ = fork.placed;
    started_at_ = fork.started_at;
    sandbox::Options options = TRY(GuestOptions(branch.network));
    options.clock = fork.guest->guest_time;
    options.network.clock_offset_ms = fork.guest->guest_time - WallMillis();
    sandbox::ScopedSandbox guest(context_.lab, TRY(context_.lab.Create(fork.guest, options)));
    TRY(Attend(*guest));
    Configure(*guest);
    if (!branch.setup.empty()) TRY(SetUp(*guest, branch.setup));
    run_ = TRY(ResumeWatch(*guest, settings_, *fork.checkpoint, activity_));
    return Finish(std::move(guest), options, 0ms);
  }

  Expected<Json> Conclude(const Status& ran, std::vector<Doubt>& doubts) {
    if (!ran) {
      if (ran.error().fault == Fault::kBadInput || Cancelled()) return Failure(ran.error());
      report::MarkFailed(report_, ran.error().message);
    } else {
      const std::vector<Doubt> own = FindDoubts(sample_.identity, run_, activity_, settings_);
      doubts.insert(doubts.end(), own.begin(), own.end());
    }
    if (!starvation_.empty()) {
      doubts.push_back(
          {starvation_, "rerun on a host with less to do, or with --real-sleeps", true});
    }
    DropResolverProbes(activity_, report_["network"]);
    changes_.AddTrace(activity_, disk_is_current_);
    Tolerate("cannot keep dropped files", changes_.AddContents(activity_, evidence_));
    AddBehaviour(report_, run_, activity_, changes_);
    NoteKernelChanges();
    report_["signatures"] = MatchRules(
        bench_.rules, {activity_, changes_, report_["network"], launch_.path, started_at_});
    if (bench_.yara) ScanEverything();
    if (options_.memory)
      Tolerate("cannot keep the memory of processes",
               KeepProcessMemory(activity_, evidence_, report_));
    report::SortBySeverity(report_["signatures"]);
    report_["iocs"] = FindIocs(report_, launch_.hostname, placed_);
    return std::move(report_);
  }

 private:
  [[nodiscard]] bool Cancelled() const { return context_.request() == model::Request::kCancel; }

  // The rest of the evidence is still worth having.
  bool Tolerate(const std::string& what, const Status& status) {
    if (!status) MarkIncomplete(report_, Cat(what, ": ", status.error().message));
    return status.has_value();
  }

  Expected<sandbox::Options> GuestOptions(const network::Settings& network) {
    if (options_.database) {
      database_from_ = TRY(context_.catalog.Resolve(network::decoy::kTemplate, context_.progress));
    }
    return sandbox::Options{.ttl = launch_.window + kTtlMargin,
                            .metadata = {{"job", context_.id}},
                            .network = network,
                            .hostname = launch_.hostname,
                            .patience = 10min,
                            .progress = context_.progress};
  }

  Status TakeFork(sandbox::Sandbox& guest, CheckpointPtr checkpoint, Fork& fork) {
    const std::shared_ptr<network::Link> link = guest.Network();
    if (!link) return Fail(Fault::kLab, "the sandbox was taken away");
    const auto so_far = std::make_shared<Json>(report_);
    so_far->erase("memory");
    (*so_far)["network"] = codec::ToJson(link->Report());
    const sandbox::SnapshotPtr copy = TRY(guest.Capture());
    fork = {origin_, copy, std::move(checkpoint), so_far, placed_, started_at_};
    return {};
  }

  // Makes a branch's change to the guest, and notes the files that it touches.
  Status SetUp(sandbox::Sandbox& guest, const std::string& script) {
    TRY(sandbox::FlushDisk(guest));
    const image::Image before = TRY(guest.FreezeDisk());
    const sandbox::Result result =
        TRY(sandbox::RunCommand(guest, sandbox::Shell(script, 5min), 4096));
    if (const int status = sandbox::ExitStatus(result.ending); status != 0) {
      MarkIncomplete(report_, Cat("its setup ended with status ", status, ": ",
                                  templates::LastWords(result.err)));
    }
    TRY(sandbox::FlushDisk(guest));
    const image::Image after = TRY(guest.FreezeDisk());
    const TempFolder scratch = TRY(TempFolder::Create(context_.work));
    report::EvidenceWriter unkept(scratch.path());
    return set_up_.AddDisk(before, after, unkept);
  }

  // Gathers the evidence of a guest whose run is over, and perhaps watches it boot again.
  Status Finish(sandbox::ScopedSandbox guest, const sandbox::Options& options, Millis keep) {
    image::Image disk;
    {
      sandbox::ScopedSandbox ending = std::move(guest);
      if (run_.guest_alive &&
          sandbox::StatFile(*ending, "/dev/disk/by-uuid/" + launch_.volume_serial)) {
        report_["environment"]["volume_serial"] = launch_.volume_serial;
      }
      disk = TRY(Collect(*ending, run_, output_));
      if (keep > 0ms && run_.guest_alive && ending->SetLifetime(keep, std::nullopt)) {
        report_["kept_sandbox"] = ending.Release()->id();
      }
    }
    if (options_.reboot && run_.finished_early) {
      MarkIncomplete(report_, "it was not rebooted, since the job was finished on request");
    } else if (options_.reboot && run_.guest_alive) {
      Tolerate("cannot watch a reboot", Reboot(*origin_, options, disk));
      if (Cancelled()) return Fail(Fault::kConflict, "the job was cancelled");
    }
    if (!Tolerate("cannot read the guest's disk",
                  changes_.AddDisk(origin_->disk, disk, evidence_)) ||
        !changes_.problems.empty()) {
      disk_is_current_ = false;
    }
    changes_.Discount(placed_, disk_is_current_, evidence_);
    changes_.Discount(set_up_);
    if (report_.contains("memory")) {
      Tolerate("cannot give Volatility's symbols",
               KeepSymbols(context_, origin_, output_, report_));
    }
    return {};
  }

  void Configure(sandbox::Sandbox& guest) {
    settings_ = {.command = launch_.command,
                 .timeout = launch_.window,
                 .mac = launch_.mac,
                 .volume = launch_.volume_serial,
                 .user_is_present = true,
                 .skip_sleeps = options_.skip_sleeps,
                 .copy_process_memory = options_.memory || bench_.yara,
                 .request = context_.request,
                 .on_news = settings_.on_news};
    if (options_.skip_sleeps) settings_.follow = WatchSettings::Follow::kIfScheduled;
    if (options_.memory) {
      settings_.on_last_moment = [this, &guest] {
        Tolerate("cannot keep the guest's memory", KeepGuestMemory(guest, output_, report_));
      };
    }
    const bool deep = origin_->lineage.machine.board == kDeepBoard;
    report::AddEnvironment(report_, codec::ToJson(guest.Environment()));
    report::AddEnvironment(report_, {{"tier", deep ? "deep" : "fast"},
                                     {"user", ValidUtf8(launch_.command.user)},
                                     {"timeout_ms", options_.timeout.count()},
                                     {"window_ms", launch_.window.count()},
                                     {"skip_sleeps", options_.skip_sleeps},
                                     {"seed", launch_.seed},
                                     {"hostname", launch_.hostname},
                                     {"mac", launch_.mac},
                                     {"machine_id", launch_.machine_id}});
  }

  // For each guest that the sample runs in.
  Status Attend(const sandbox::Sandbox& guest) {
    settings_.on_news = [this, link = guest.Network()] { narrator_.Poll(activity_, link.get()); };
    if (!database_from_) return {};
    database_.emplace(TRY(LinkDatabase(context_, database_from_, guest)));
    report_["database"] = {{"host", network::decoy::kHost},
                           {"environment", {{"generation", database_from_->id}}}};
    return {};
  }

  // Takes the evidence that lies outside the guest, and returns its disk.
  Expected<image::Image> Collect(sandbox::Sandbox& guest, const Run& run, const Path& folder) {
    disk_is_current_ =
        run.guest_alive && Tolerate("cannot flush the guest's disk", sandbox::FlushDisk(guest));
    const std::shared_ptr<network::Link> link = guest.Network();
    if (!link) return Fail(Fault::kLab, "the sandbox was taken away during the run");
    Tolerate("cannot keep the network's evidence",
             MakeFolders(folder).and_then([&] { return link->SaveEvidence(folder); }));
    Json network = codec::ToJson(link->Report());
    settings_.on_news = nullptr;
    narrator_.Tell(activity_);
    narrator_.Tell(network);
    if (const std::string cause = FindStarvation(run, activity_, network); !cause.empty()) {
      starvation_ = model::FellBehind(cause);
      MarkIncomplete(report_, starvation_);
    }
    waited_ += run.lag.Lost();
    report::AddEnvironment(report_, {{"waited_ms", waited_.count()}});
    if (folder == output_) {
      PrependNetwork(network, report_["network"]);
      report_["network"] = std::move(network);
    } else {
      AppendNetwork(report_["network"], network);
    }
    for (const std::string& problem : link->Problems()) MarkIncomplete(report_, problem);
    if (database_ && (*database_)->Describe().state != sandbox::State::kRunning) {
      MarkIncomplete(report_, "the decoy database stopped during the run");
    }
    return guest.FreezeDisk();
  }

  Status Reboot(const sandbox::Snapshot& from, sandbox::Options options, image::Image& disk) {
    context_.progress("rebooting the guest");
    options.clock = WallMillis() + options.network.clock_offset_ms + activity_.skipped_ms;
    const sandbox::ScopedSandbox guest(context_.lab,
                                       TRY(context_.lab.Boot(from.lineage, disk, options)));
    TRY(Attend(*guest));
    const Run run = TRY(WatchBoot(*guest, settings_, activity_));
    report_["reboot"] = {{"ending", run.ending}, {"duration_ms", run.duration_ms}};
    if (run.finished_early)
      MarkIncomplete(report_, "the job was finished on request after the reboot");
    for (const std::string& problem : run.problems)
      MarkIncomplete(report_, "after the reboot, " + problem);
    disk = TRY(Collect(*guest, run, output_ / "reboot"));
    return {};
  }

  void NoteKernelChanges() {
    for (const CallEvent& call : activity_.calls) {
      if (call.name.ends_with("init_module") && call.error == 0) {
        MarkIncomplete(report_, "the sample loaded a kernel module, which can blind the tracer");
      }
    }
  }

  void ScanEverything() {
    const auto scan = [&](const Expected<Fd>& file, const std::string& what, int process) {
      Tolerate("YARA cannot scan " + what, file.and_then([&](const Fd& fd) {
        return bench_.yara->Scan(fd.get(), what, process, report_["signatures"]);
      }));
    };
    scan(OpenFile(sample_.path, O_RDONLY), "the sample", 0);
    std::set<std::string> scanned = {sample_.sha256};
    for (const FileChange* file : changes_.All()) {
      if (!file->content || !scanned.insert(file->content->sha256).second) continue;
      scan(OpenFile(evidence_.PathOf(*file->content), O_RDONLY), file->path, file->process);
    }
    for (const Content& content : activity_.contents) {
      if (content.origin != Content::Origin::kMemory) continue;
      scan(MemoryFile(content.bytes), "the memory of " + activity_.Find(content.process)->exe,
           content.process);
    }
    if (changes_.unkept > 0) MarkIncomplete(report_, "YARA did not see every file and process");
  }

  Bench& bench_;
  jobs::Context& context_;
  const Options& options_;
  const Sample& sample_;
  const Path& output_;
  const Launch launch_;
  report::EvidenceWriter evidence_;
  Narrator narrator_;
  Json report_ = EmptyReport();
  sandbox::SnapshotPtr origin_;
  sandbox::SnapshotPtr database_from_;
  std::optional<sandbox::ScopedSandbox> database_;
  WatchSettings settings_;
  std::map<std::string, std::string> placed_;
  Run run_;
  Activity activity_;
  Changes changes_;
  Changes set_up_;  // By a branch's setup.
  int64_t started_at_ = 0;
  bool disk_is_current_ = false;
  std::string starvation_;  // The problem, if the lab did not keep up.
  Millis waited_{};
};

}  // namespace

Expected<Json> RunSample(const Trial& trial, std::vector<Doubt>& doubts, Fork& fork) {
  TRY(MakeFolders(trial.output));
  Detonation detonation(trial);
  return detonation.Conclude(detonation.Begin(fork), doubts);
}

Expected<Json> RunBranch(const Trial& trial, std::vector<Doubt>& doubts, const Fork& fork,
                         const Branch& branch) {
  TRY(MakeFolders(trial.output));
  Detonation detonation(trial);
  return detonation.Conclude(detonation.Resume(fork, branch), doubts);
}

}  // namespace blastcell::detonate
