#pragma once
#include "engine/image/writable_image.h"

namespace blastcell::vmm {

// Serves a disk over the Network Block Device protocol until the client hangs up. This is how QEMU
// gets a layered disk without holding any of its files. The client is hostile: an error, its own or
// the host's, ends the service.
Status ServeNbd(int socket, image::WritableImage& disk);

}  // namespace blastcell::vmm
