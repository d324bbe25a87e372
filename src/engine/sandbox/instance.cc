#include "engine/sandbox/instance.h"

#include <sys/socket.h>

namespace blastcell::sandbox {

Expected<InstancePtr> Instance::Assemble(vmm::Backend& backend, network::Internet& internet,
                                         const vmm::Machine& machine, image::Image disk,
                                         const Path& layer_folder,
                                         const std::optional<vmm::Kernel>& kernel) {
  auto instance = std::make_shared<Instance>();
  instance->backend = backend.identity();
  instance->link = TRY(internet.Prepare());
  instance->disk = std::make_shared<image::WritableImage>(std::move(disk), layer_folder);
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  instance->console = std::make_unique<Console>(std::move(ours));
  if (machine.agent) instance->channel = std::make_shared<Channel>();
  if (instance->backend.opens_tap) TRY(instance->link->ReleaseTap(jail::JailUser()));
  instance->vm =
      TRY(backend.Start({machine, instance->disk, instance->link->tap(),
                         instance->link->network_namespace(), theirs.get(), layer_folder},
                        kernel));
  return instance;
}

bool Instance::Ended() const { return vm->jail().Wait(Now()).has_value(); }

}  // namespace blastcell::sandbox
