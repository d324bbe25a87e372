#include "engine/sandbox/rig.h"

#include <sys/socket.h>

namespace blastcell::sandbox {

Expected<RigPtr> Rig::Assemble(vmm::Backend& backend, network::Internet& internet,
                               const vmm::Machine& machine, image::Image disk,
                               const Path& layer_folder, const std::optional<vmm::Kernel>& kernel) {
  auto rig = std::make_shared<Rig>();
  rig->backend = backend.identity();
  rig->link = TRY(internet.Prepare());
  rig->disk = std::make_shared<image::WritableImage>(std::move(disk), layer_folder);
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  rig->console = std::make_unique<Console>(std::move(ours));
  if (machine.agent) rig->channel = std::make_shared<Channel>();
  if (rig->backend.opens_tap) TRY(rig->link->ReleaseTap(jail::JailUser()));
  rig->vm = TRY(backend.Start({machine, rig->disk, rig->link->tap(), rig->link->network_namespace(),
                               theirs.get(), layer_folder},
                              kernel));
  return rig;
}

bool Rig::Ended() const { return vm->jail().Wait(Now()).has_value(); }

}  // namespace blastcell::sandbox
