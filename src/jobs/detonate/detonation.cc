#include "jobs/detonate/detonation.h"

#include "base/text.h"
#include "behaviour/rules/signatures.h"
#include "engine/network/decoy.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/shell.h"
#include "jobs/detonate/assessment.h"
#include "jobs/detonate/command_offers.h"
#include "jobs/detonate/database.h"
#include "jobs/detonate/disk_changes.h"
#include "jobs/detonate/judge/doubts.h"
#include "jobs/detonate/judge/starvation.h"
#include "jobs/detonate/launch.h"
#include "jobs/detonate/live_progress.h"
#include "jobs/detonate/memory.h"
#include "jobs/detonate/reboot.h"
#include "jobs/detonate/traffic.h"
#include "jobs/detonate/trigger.h"
#include "jobs/detonate/warm_up.h"
#include "jobs/guest.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr uint64_t kMaxWrittenBytes = 4ULL << 30;  // The persona's disk only looks large.
constexpr Millis kTtlMargin = 30min;               // For all that surrounds the run itself.

class Detonation {
 public:
  explicit Detonation(const RunSetup& setup)
      : setup_(setup),
        job_(setup.job),
        context_(job_.context),
        settings_(setup.settings),
        sample_(setup.sample),
        output_(setup.output),
        launch_(Launch::Plan(sample_, settings_, setup.phase)),
        evidence_(output_),
        live_(context_),
        report_(Report::Of(sample_.Info())) {}

  // Runs the sample from its start.
  Status Begin(Fork& fork, const ForkOnRequest& on_request) {
    origin_ = setup_.from;
    if (!origin_) origin_ = TRY(ResolveGuest(context_, launch_, settings_.tier));
    jobs::Guest guest = TRY(Start(origin_, settings_.network, settings_.clock));
    record_.started_at = guest.plan().clock_start;
    TRY(Connect(*guest));
    record_.decoys = TRY(ReadDecoys(*guest));
    Configure(*guest, guest.Environment());
    if (setup_.phase == nullptr) record_.placed = TRY(launch_.Prepare(*guest, sample_));
    if (!settings_.branches.empty()) {
      watch_.fork_at = settings_.fork_at;
      watch_.on_fork = [&](behaviour::CheckpointPtr checkpoint, int64_t time_ms) {
        report_.forked_at_ms = time_ms;
        report_.Tolerate("cannot fork the guest",
                         TakeFork(*guest, std::move(checkpoint), time_ms).map([&](Fork taken) {
                           fork = std::move(taken);
                         }));
      };
    }
    watch_.wants_fork = on_request.wanted;
    watch_.on_wanted_fork = [&](behaviour::CheckpointPtr checkpoint, int64_t time_ms) {
      on_request.take(TakeFork(*guest, std::move(checkpoint), time_ms));
    };
    context_.progress(Cat("running it as ", launch_.command.user, " for up to ",
                          report::FormatDuration(launch_.timeout.count())));
    record_.run = TRY(behaviour::Watch(*guest, watch_, record_.activity));
    return Finish(std::move(guest), settings_.keep);
  }

  // Lets it go on from a fork. The report keeps the clock with which the run began.
  Status Resume(const Fork& fork, const Branch& branch) {
    origin_ = fork.origin;
    report_ = *fork.report;
    record_.placed = fork.placed;
    record_.started_at = fork.started_at;
    record_.decoys = fork.decoys;
    jobs::Guest guest = TRY(Start(fork.guest, branch.network, {model::ClockPolicy::kBaked}));
    TRY(Connect(*guest));
    Configure(*guest, guest->Environment());
    if (!branch.setup.empty()) TRY(SetUp(*guest, branch.setup));
    record_.run = TRY(behaviour::ResumeWatch(*guest, watch_, *fork.checkpoint, record_.activity));
    return Finish(std::move(guest), 0ms);
  }

  Expected<Report> Conclude(const Status& ran, std::vector<Doubt>& doubts) {
    if (!ran) {
      TRY(context_.CheckCancelled());
      if (ran.error().fault == Fault::kBadInput) return Failure(ran.error());
      report_.MarkFailed(ran.error().message);
    }
    const std::lock_guard lock(job_.assessing);
    std::ranges::move(Assess(setup_, launch_, record_, evidence_, report_),
                      std::back_inserter(doubts));
    return std::move(report_);
  }

 private:
  Expected<jobs::Guest> Start(const sandbox::SnapshotPtr& from, const network::Settings& network,
                              const jobs::Clock& clock) {
    // Baking this can take minutes, which the guest's clock must not count.
    if (settings_.database) {
      database_from_ = TRY(context_.catalog.Resolve(network::decoy::kTemplate, context_.progress));
    }
    jobs::GuestPlan plan = jobs::PlanGuest(
        context_, {.ttl = launch_.window + kTtlMargin, .network = network, .clock = clock}, *from);
    plan.options.hostname = launch_.hostname;
    plan.options.warm_up = WarmUpDetonation;
    return jobs::StartPlannedGuest(context_, from, std::move(plan));
  }

  Expected<Fork> TakeFork(sandbox::Sandbox& guest, behaviour::CheckpointPtr checkpoint,
                          int64_t time_ms) {
    const std::shared_ptr<network::Link> link = guest.Network();
    if (!link) return Fail(Fault::kLab, "the sandbox was taken away");
    const auto so_far = std::make_shared<Report>(report_);
    so_far->memory.reset();
    so_far->forked_at_ms = time_ms;
    so_far->network = link->Report();
    const sandbox::SnapshotPtr copy = TRY(guest.Capture());
    return Fork{origin_,       copy,           std::move(checkpoint),
                so_far,        record_.placed, record_.started_at,
                record_.decoys};
  }

  // Makes a branch's change to the guest, and notes the files that it touches.
  Status SetUp(sandbox::Sandbox& guest, const std::string& script) {
    TRY(sandbox::FlushDisk(guest));
    const image::Image before = TRY(guest.FreezeDisk());
    const sandbox::Result result =
        TRY(sandbox::RunCommand(guest, sandbox::Shell(script, 5min), 4096));
    if (const int status = sandbox::ExitStatus(result.ending); status != 0) {
      report_.MarkIncomplete(
          Cat("its setup ended with status ", status, ": ", templates::LastWords(result.err)));
    }
    TRY(sandbox::FlushDisk(guest));
    const image::Image after = TRY(guest.FreezeDisk());
    const TempFolder scratch = TRY(TempFolder::Create(context_.work));
    report::EvidenceWriter unkept(scratch.path());
    return AddDiskChanges(set_up_, before, after, unkept);
  }

  // Gathers the evidence of a guest whose run is over, and perhaps watches it boot again.
  Status Finish(jobs::Guest guest, Millis keep) {
    const jobs::GuestPlan plan = guest.plan();
    image::Image disk;
    {
      jobs::Guest ending = std::move(guest);
      record_.doubts = FindDoubts(
          sample_.identity, {launch_.command.user, launch_.window.count(), setup_.phase != nullptr},
          record_.run, record_.activity);
      if (const auto link = ending->Network(); link && offered_) {
        record_.unknown_protocol = DoubtOfUnknownProtocol(link->Report());
      }
      if (setup_.end != nullptr && record_.run.guest_alive) {
        *setup_.end = sandbox::FlushDisk(*ending)
                          .and_then([&] { return ending->Capture(); })
                          .value_or(nullptr);
      }
      report_.Tolerate("cannot trigger what it installed", Trigger(*ending));
      TRY(context_.CheckCancelled());
      if (record_.run.guest_alive &&
          sandbox::StatFile(*ending, "/dev/disk/by-uuid/" + launch_.volume_serial)) {
        report_.environment.volume_serial = launch_.volume_serial;
      }
      disk = TRY(Collect(*ending, record_.run, output_));
      if (keep > 0ms && record_.run.guest_alive && ending->SetLifetime(keep, std::nullopt)) {
        report_.kept_sandbox = ending.Release()->id();
      }
    }
    if (settings_.reboot && record_.run.finished_early) {
      report_.MarkIncomplete("it was not rebooted, since the job was finished on request");
    } else if (settings_.reboot && record_.run.guest_alive) {
      report_.Tolerate("cannot watch a reboot", Reboot(plan, disk));
      TRY(context_.CheckCancelled());
    }
    if (!report_.Tolerate("cannot read the guest's disk",
                          AddDiskChanges(record_.changes, origin_->disk, disk, evidence_)) ||
        !record_.changes.problems.empty()) {
      record_.disk_is_current = false;
    }
    record_.changes.Discount(record_.placed, record_.disk_is_current, evidence_);
    record_.changes.Discount(set_up_);
    if (report_.memory) {
      report_.Tolerate("cannot give Volatility's symbols",
                       KeepSymbols(context_, origin_, output_, report_));
    }
    return {};
  }

  Status Trigger(sandbox::Sandbox& guest) {
    Triggers later{.hooks = LaterScripts(record_.activity)};
    TRY(SetOff(guest, {behaviour::FindHooks(*TRY(behaviour::BuiltInRules()), record_.activity),
                       InstalledPrograms(record_.activity)}));
    // They would undo what a reboot is to show.
    if (settings_.reboot && !later.hooks.empty()) {
      report_.AddNote("with --reboot, the scripts for its removal do not run");
      return {};
    }
    return SetOff(guest, std::move(later));
  }

  Status SetOff(sandbox::Sandbox& guest, Triggers triggers) {
    if (!record_.run.guest_alive || record_.run.finished_early) return {};
    if (triggers.hooks.empty() && triggers.programs.empty()) return {};
    context_.progress("triggering what it installed");
    const behaviour::Run run =
        TRY(WatchTriggers(guest, std::move(triggers), watch_, record_.activity));
    record_.run.guest_alive = run.guest_alive;
    if (const auto link = guest.Network()) CheckPace(run, link->Report());
    constexpr char kWhen[] = "when what it installed was triggered, ";
    if (std::optional<Doubt> doubt = DoubtOfTriggered(run, record_.activity);
        doubt && record_.doubts.empty()) {
      doubt->reason.insert(0, kWhen);
      if (LeavesPackageUntried(*doubt, sample_.identity, record_.run)) {
        record_.doubts.push_back(std::move(*doubt));
      } else {
        report_.AddNote(doubt->reason);
      }
    }
    for (const std::string& note : run.notes) report_.AddNote(kWhen + note);
    for (const std::string& problem : run.problems) report_.MarkIncomplete(kWhen + problem);
    if (run.finished_early) report_.MarkIncomplete(Cat(kWhen, "the job was finished on request"));
    return {};
  }

  void Configure(sandbox::Sandbox& guest, const model::Environment& machine) {
    watch_ = {.command = launch_.command,
              .timeout = launch_.window,
              .mac = launch_.mac,
              .volume = launch_.volume_serial,
              .user_is_present = true,
              .skip_sleeps = settings_.skip_sleeps,
              .memory_folder = settings_.memory || job_.yara ? job_.MemoryFolder() : Path(),
              .request = context_.request,
              .on_news = watch_.on_news,
              .on_idle = watch_.on_idle};
    for (const Decoy& decoy : record_.decoys) {
      if (decoy.kind != model::DataKind::kVariable) continue;
      watch_.command.env.push_back(Cat(decoy.name, '=', decoy.mark));
    }
    if (settings_.skip_sleeps) watch_.follow = behaviour::WatchSettings::Follow::kIfScheduled;
    if (settings_.memory) {
      watch_.on_last_moment = [this, &guest] {
        report_.Tolerate("cannot keep the guest's memory",
                         KeepGuestMemory(guest, output_, report_));
      };
    }
    Environment& environment = report_.environment;
    environment.Add(machine);
    const bool deep = origin_->lineage.machine.board == kDeepBoard;
    environment.tier = deep ? TierUsed::kDeep : TierUsed::kFast;
    environment.user = ValidUtf8(launch_.command.user);
    environment.timeout_ms = launch_.timeout.count();
    environment.window_ms = launch_.window.count();
    environment.skip_sleeps = settings_.skip_sleeps;
    environment.seed = launch_.seed;
    environment.hostname = launch_.hostname;
    environment.mac = launch_.mac;
    environment.machine_id = launch_.machine_id;
  }

  // Gives a guest that the sample runs in its limit, progress, marked answers and decoy database.
  Status Connect(sandbox::Sandbox& guest) {
    TRY(guest.LimitDiskWrites(kMaxWrittenBytes));
    const std::shared_ptr<network::Link> link = guest.Network();
    if (!link) return Fail(Fault::kLab, "the sandbox was taken away");
    TRY(link->MarkAnswers());
    watch_.on_news = [this, link] { live_.Poll(record_.activity, link.get()); };
    watch_.on_idle = [this, link, offers = std::make_shared<CommandOffers>()] {
      offered_ = true;
      offers->Make(record_.activity, *link);
    };
    if (!database_from_) return {};
    database_.emplace(TRY(LinkDatabase(context_, database_from_, guest)));
    report_.database = {network::decoy::kHost, {.generation = database_from_->id}};
    return {};
  }

  void CheckPace(const behaviour::Run& run, const model::Traffic& traffic) {
    if (const std::string cause = FindStarvation(run, record_.activity, traffic); !cause.empty()) {
      record_.starvation = model::FellBehind(cause);
      report_.MarkIncomplete(record_.starvation);
    }
    waited_ += run.lag.Lost();
    report_.environment.waited_ms = waited_.count();
  }

  // Takes the evidence that lies outside the guest, and returns its disk.
  Expected<image::Image> Collect(sandbox::Sandbox& guest, const behaviour::Run& run,
                                 const Path& folder) {
    record_.disk_is_current = run.guest_alive && report_.Tolerate("cannot flush the guest's disk",
                                                                  sandbox::FlushDisk(guest));
    const std::shared_ptr<network::Link> link = guest.Network();
    if (!link) return Fail(Fault::kLab, "the sandbox was taken away during the run");
    report_.Tolerate("cannot keep the network's evidence",
                     MakeFolders(folder).and_then([&] { return link->SaveEvidence(folder); }));
    model::Traffic traffic = link->Report();
    watch_.on_news = watch_.on_idle = nullptr;
    live_.Tell(record_.activity);
    live_.Tell(traffic);
    CheckPace(run, traffic);
    if (folder == output_) {
      PrependTraffic(traffic, report_.traffic());
      report_.network = std::move(traffic);
    } else {
      AppendTraffic(std::get<model::Traffic>(report_.network), traffic);
    }
    for (const std::string& problem : link->Problems()) report_.MarkIncomplete(problem);
    if (database_ && (*database_)->Describe().state != sandbox::State::kRunning) {
      report_.MarkIncomplete("the decoy database stopped during the run");
    }
    return guest.FreezeDisk();
  }

  Status Reboot(jobs::GuestPlan plan, image::Image& disk) {
    context_.progress("rebooting the guest");
    plan.options.clock =
        WallMillis() + plan.options.network.clock_offset_ms + record_.activity.skipped_ms;
    const jobs::Guest guest =
        TRY(jobs::BootGuest(context_, origin_->lineage, disk, std::move(plan)));
    TRY(Connect(*guest));
    const behaviour::Run run = TRY(WatchBoot(*guest, watch_, record_.activity));
    report_.reboot = {run.ending, run.duration_ms};
    if (run.finished_early) {
      report_.MarkIncomplete("the job was finished on request after the reboot");
    }
    for (const std::string& problem : run.problems) {
      report_.MarkIncomplete("after the reboot, " + problem);
    }
    disk = TRY(Collect(*guest, run, output_ / "reboot"));
    return {};
  }

  const RunSetup& setup_;
  JobSetup& job_;
  jobs::Context& context_;
  const Settings& settings_;
  const Sample& sample_;
  const Path& output_;
  const Launch launch_;
  report::EvidenceWriter evidence_;
  LiveProgress live_;
  Report report_;
  sandbox::SnapshotPtr origin_;
  sandbox::SnapshotPtr database_from_;
  std::optional<jobs::Guest> database_;
  behaviour::WatchSettings watch_;
  RunRecord record_;
  bool offered_ = false;
  behaviour::Changes set_up_;  // By a branch's setup.
  Millis waited_{};
};

}  // namespace

Expected<Report> RunSample(const RunSetup& setup, std::vector<Doubt>& doubts, Fork& fork,
                           const ForkOnRequest& on_request) {
  TRY(MakeFolders(setup.output));
  Detonation detonation(setup);
  return detonation.Conclude(detonation.Begin(fork, on_request), doubts);
}

Expected<Report> RunBranch(const RunSetup& setup, std::vector<Doubt>& doubts, const Fork& fork,
                           const Branch& branch) {
  TRY(MakeFolders(setup.output));
  Detonation detonation(setup);
  return detonation.Conclude(detonation.Resume(fork, branch), doubts);
}

}  // namespace blastcell::detonate
