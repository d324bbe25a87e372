#include "engine/sandbox/launcher.h"

#include <csignal>

#include "base/hash.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "engine/sandbox/manifest.h"
#include "engine/sandbox/membership.h"

namespace blastcell::sandbox {
namespace {

constexpr Millis kBootTime = 10min;

class Stopwatch {
 public:
  explicit Stopwatch(Launched& launched) : launched_(launched) {}
  void Lap(const char* phase) {
    launched_.phases.emplace_back(phase, MillisSince(std::exchange(last_, Now())));
  }

 private:
  Launched& launched_;
  Deadline last_ = Now();
};

// A guest that does not come up is our failure, whatever the agent's silence looked like.
Status Introduce(Instance& instance, const Options& options, Millis patience) {
  const Status greeted =
      GreetAgent(instance, {.entropy = RandomBytes(32), .hostname = options.hostname},
                 options.network.clock_offset_ms, patience);
  if (greeted) return {};
  uint64_t from = 0;
  const std::vector<std::string> lines = Split(instance.console->Read(from), '\n');
  for (size_t n = lines.size() - std::min<size_t>(lines.size(), 60); n < lines.size(); ++n) {
    Log("console: ", Trim(lines[n]).substr(0, 300));
  }
  return Fail(Fault::kLab,
              "the guest did not start: ", CauseOfDeath(instance, greeted.error().message));
}

Status Load(const Snapshot& snapshot, Instance& instance) {
  instance.disk->Reset(snapshot.disk);
  vmm::Frozen state{snapshot.memory};
  state.devices = TRY(LoadDevices(snapshot));
  for (const image::LayerPtr& layer : LayersOf(snapshot)) instance.layers.push_back(layer->id());
  return instance.vm->Restore(state);
}

uint64_t WholePages(uint64_t bytes) {
  return (bytes + image::kPage - 1) / image::kPage * image::kPage;
}

}  // namespace

Status GreetAgent(Instance& instance, protocol::Hello hello, int64_t clock_offset_ms,
                  Millis patience) {
  if (!instance.channel) return {};
  const Deadline deadline = After(patience);
  Fd socket = TRY(instance.vm->ConnectAgent(deadline));
  hello.time_ms = WallMillis() + clock_offset_ms;
  return instance.channel->Greet(std::move(socket), hello, deadline);
}

std::string CauseOfDeath(Instance& instance, const std::string& fallback) {
  if (!instance.console->halted()) {
    // A VMM that has hung up is on its way out, which takes longer on a busy host.
    const bool hung_up = instance.channel && instance.channel->hung_up();
    if (!instance.vm->jail().Wait(After(hung_up ? 3s : 200ms))) return fallback;
    if (std::string cause = instance.vm->CauseOfDeath(); !cause.empty()) return cause;
  }
  const std::string words = instance.console->LastWords();
  return words.empty() ? kGuestStopped : Cat(kGuestStopped, " (", words, ")");
}

Expected<image::LayerPtr> StoreDevices(std::string state, const Path& folder) {
  state.resize(WholePages(state.size()));
  image::LayerWriter writer = TRY(image::LayerWriter::Create(folder));
  TRY(writer.Add(0, state));
  return writer.Finish();
}

Expected<std::string> LoadDevices(const Snapshot& snapshot) {
  std::string state(snapshot.devices_size, '\0');
  TRY(image::Image(WholePages(state.size()), {snapshot.devices}).Read(0, state));
  return state;
}

Launcher::Launcher(const LabSettings& settings, Snapshots& snapshots, network::Internet& internet,
                   WarmSlots::Starter start_warming)
    : may_rewind_(settings.rewind),
      snapshots_(snapshots),
      internet_(internet),
      backends_(settings),
      admission_(settings),
      slots_(settings.slots, [this](const Shape& shape) { return AssembleEmpty(shape); }),
      warm_slots_(settings, std::move(start_warming)) {}

// A kernel that a user brought says nothing about the host, but a template's does.
Path Launcher::ProbeKernel(const SnapshotInfo& snapshot) const {
  const bool imported = snapshot.sandbox_id.empty();
  return imported ? Path() : snapshots_.FilePath(snapshot.lineage.kernel);
}

Status Launcher::Fits(const SnapshotInfo& snapshot) {
  return backends_.Fits(snapshot, ProbeKernel(snapshot));
}

void Launcher::Probe(const Snapshot& snapshot) {
  backends_.ProbeRestore(snapshot, [&] {
    Options options;
    options.use_slot = false;
    return RestoreMemory(snapshot, options).has_value();
  });
}

Expected<InstancePtr> Launcher::AssembleEmpty(const Shape& shape, bool with_coverage) {
  vmm::Backend& backend = *TRY(backends_.For(shape.machine, {}));
  return Instance::Assemble(backend, internet_, shape.machine, image::Image(shape.disk_bytes),
                            snapshots_.layer_folder(), std::nullopt, with_coverage);
}

bool Launcher::CanRewind(const SnapshotInfo& snapshot) {
  const auto backend = backends_.For(snapshot.lineage.machine, ProbeKernel(snapshot));
  return may_rewind_ && backend && (*backend)->identity().rewinds;
}

bool Launcher::Rewind(const Instance& instance, const Snapshot& origin, VmmPool& pool) {
  if (!pool.settings().rewinds || !CanRewind(origin) || instance.Ended()) return false;
  Expected<InstancePtr> next = instance.Rewind(internet_, origin, pool.settings().keeps_links);
  if (!next) {
    Log("a VMM was not rewound: ", next.error().message);
    return false;
  }
  pool.Put(origin.id, std::move(*next));
  return true;
}

InstancePtr Launcher::TakeRewound(const Snapshot& snapshot, const Options& options) {
  if (options.vmms) return options.vmms->Take(snapshot.id, options.network);
  return options.use_slot && options.warm_up ? warm_slots_.Take(snapshot.id) : nullptr;
}

Expected<Launched> Launcher::Restore(const Snapshot& snapshot, const Options& options) {
  TRY(backends_.For(snapshot.lineage.machine, ProbeKernel(snapshot)));
  const Status restorable =
      options.fresh_boot == FreshBoot::kAlways
          ? Fail(Fault::kConflict, "a fresh boot was asked for")
          : Fits(snapshot).and_then([&] { return snapshots_.CheckMemory(snapshot); });
  if (restorable) return RestoreMemory(snapshot, options);
  if (options.fresh_boot == FreshBoot::kNever) return Failure(restorable.error());
  if (snapshot.lineage.kernel.empty()) {
    return Within("the snapshot has no kernel to boot its disk with", restorable.error());
  }
  options.progress(FreshBootNote(restorable.error().message));
  Launched launched = TRY(Boot(snapshot.lineage, snapshot.disk, options));
  launched.fresh_boot = restorable.error().message;
  return launched;
}

Expected<Launched> Launcher::RestoreMemory(const Snapshot& snapshot, const Options& options) {
  Launched launched;
  Stopwatch stopwatch(launched);
  const Shape shape{snapshot.lineage.machine, snapshot.disk.size()};
  TRY(snapshots_.CheckDisk(snapshot.disk));
  launched.instance = TakeRewound(snapshot, options);
  launched.rewound = launched.instance != nullptr;
  const uint64_t memory = launched.rewound ? 0 : ExpectedMemory(shape.machine);
  launched.ticket = TRY(admission_.Admit(memory, options.patience, options.progress));
  stopwatch.Lap("admission");
  std::function<Status()> streamed = [] { return Status(); };
  if (SharedFiles* shared_files = snapshots_.shared_files())
    streamed = TRY(shared_files->Stream(snapshot));

  const bool with_coverage = options.vmms && options.vmms->settings().with_coverage;
  const bool takes_slot = options.use_slot && !launched.rewound && !with_coverage;
  if (takes_slot) launched.instance = slots_.Take(shape);
  launched.used_slot = launched.instance != nullptr;
  if (!launched.instance) launched.instance = TRY(AssembleEmpty(shape, with_coverage));
  Instance& instance = *launched.instance;
  stopwatch.Lap("vmm");
  TRY(instance.StartLink(options.network));
  stopwatch.Lap("network");
  const Status started =
      (launched.rewound ? instance.vm->Resume() : Load(snapshot, instance)).and_then([&] {
        stopwatch.Lap("restore");
        return Introduce(instance, options, kAgentPatience);
      });
  TRY(streamed());  // A missing page says more than the death that it caused.
  // A template can be made again. A killed VMM or a full disk says nothing about it, though.
  if (!started && snapshot.kept_for == KeptFor::kTemplate && !launched.rewound &&
      started.error().fault != Fault::kNoSpace &&
      instance.vm->jail().Wait(Now()).value_or(0) != 128 + SIGKILL) {
    backends_.NoteFailedRestore(snapshot, started.error().message);
  }
  TRY(started);
  stopwatch.Lap("agent");
  if (takes_slot) slots_.Restock(shape);
  if (options.use_slot && options.warm_up && snapshot.kept_for == KeptFor::kTemplate &&
      CanRewind(snapshot)) {
    warm_slots_.Restock(snapshot, options.warm_up);
  }
  return launched;
}

Expected<Launched> Launcher::Boot(const Lineage& lineage, const image::Image& disk,
                                  const Options& options) {
  Launched launched;
  Stopwatch stopwatch(launched);
  for (const std::string& id : FileIdsOf(lineage)) TRY(snapshots_.FetchFile(id));
  TRY(snapshots_.CheckDisk(disk));
  const vmm::Kernel kernel{snapshots_.FilePath(lineage.kernel), snapshots_.FilePath(lineage.initrd),
                           lineage.kernel_arguments};
  vmm::Backend& backend = *TRY(backends_.For(lineage.machine, kernel.image));
  launched.ticket =
      TRY(admission_.Admit(ExpectedMemory(lineage.machine), options.patience, options.progress));
  stopwatch.Lap("admission");
  launched.instance = TRY(Instance::Assemble(backend, internet_, lineage.machine, disk,
                                             snapshots_.layer_folder(), kernel));
  for (const image::LayerPtr& layer : disk.layers())
    launched.instance->layers.push_back(layer->id());
  TRY(launched.instance->StartLink(options.network));
  stopwatch.Lap("vmm");
  TRY(Introduce(*launched.instance, options, kBootTime));
  // The first greeting waited out the boot, so the time in it was stale.
  if (launched.instance->channel) {
    TRY(launched.instance->channel->Greet({}, {WallMillis() + options.network.clock_offset_ms},
                                          After(kAgentPatience)));
  }
  stopwatch.Lap("boot");
  return launched;
}

}  // namespace blastcell::sandbox
