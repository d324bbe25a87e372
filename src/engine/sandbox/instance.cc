#include "engine/sandbox/instance.h"

#include <sys/socket.h>

#include "base/wire.h"
#include "protocol/coverage.h"

namespace blastcell::sandbox {
namespace {

// Gives it a new console and a new channel. Returns the VM's end of the console.
Expected<Fd> Plug(Instance& instance, bool has_agent) {
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  if (has_agent) instance.channel = std::make_shared<Channel>();
  instance.console = std::make_unique<Console>(std::move(ours), [channel = instance.channel] {
    if (channel) channel->Close(kGuestStopped);
  });
  return std::move(theirs);
}

}  // namespace

Expected<InstancePtr> Instance::Assemble(vmm::Backend& backend, network::Internet& internet,
                                         const vmm::Machine& machine, image::Image disk,
                                         const Path& layer_folder,
                                         const std::optional<vmm::Kernel>& kernel,
                                         bool with_coverage) {
  auto instance = std::make_shared<Instance>();
  instance->backend = backend.identity();
  instance->link = TRY(internet.Prepare());
  instance->disk = std::make_shared<image::WritableImage>(std::move(disk), layer_folder);
  const Fd theirs = TRY(Plug(*instance, machine.agent));
  if (instance->backend.opens_tap) TRY(instance->link->ReleaseTap(jail::JailUser()));
  if (with_coverage) {
    Fd counters = TRY(MemoryFile(std::string(coverage::kCounters, '\0')));
    instance->coverage = std::make_shared<Fd>(std::move(counters));
  }
  instance->vm = TRY(backend.Start(
      {machine, instance->disk, instance->link->tap(), instance->link->network_namespace(),
       theirs.get(), layer_folder, with_coverage ? instance->coverage->get() : -1},
      kernel));
  return instance;
}

Expected<InstancePtr> Instance::Rewind(network::Internet& internet, const Snapshot& origin,
                                       bool may_keep_link) const {
  auto next = std::make_shared<Instance>(
      Instance{.backend = backend, .disk = disk, .vm = vm, .coverage = coverage, .layers = layers});
  TRY(vm->Reset());
  // A new namespace and helper cost more than the rewind does.
  const bool keeps_link = may_keep_link && link->IsUntouched();
  next->link = keeps_link ? link : TRY(internet.Prepare());
  if (keeps_link) next->link_settings = link_settings;
  const Fd theirs = TRY(Plug(*next, channel != nullptr));
  disk->Reset(origin.disk);
  TRY(vm->Rewind(theirs.get(), keeps_link ? -1 : next->link->tap()));
  if (coverage) TRY(WriteAt(coverage->get(), std::string(coverage::kCounters, '\0'), 0));
  return next;
}

Status Instance::StartLink(const network::Settings& settings) {
  if (link_settings) return link->SetClockOffset(settings.clock_offset_ms);
  link_settings = settings;
  return link->Start(settings);
}

bool Instance::Suits(const network::Settings& settings) const {
  if (!link_settings) return true;
  network::Settings ours = *link_settings;
  ours.clock_offset_ms = settings.clock_offset_ms;
  return wire::Encode(ours) == wire::Encode(settings);
}

bool Instance::Ended() const { return console->halted() || vm->jail().Wait(Now()).has_value(); }

}  // namespace blastcell::sandbox
