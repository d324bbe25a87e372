#pragma once
#include "engine/image/writable_image.h"

namespace blastcell::vmm {

// Writes for a guest, and waits a while for room if the host's disk is full. An error must end the
// VM: told of it, the guest would misbehave, and our failure would look like a finding.
Status WriteForGuest(image::WritableImage& disk, uint64_t offset, std::string_view bytes);

}  // namespace blastcell::vmm
