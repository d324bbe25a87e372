#pragma once
#include "base/files.h"

namespace blastcell::vmm {

// Copies an initrd into `folder`, filled up with zeros to whole pages, and returns the copy.
//
// On the microvm board QEMU loads an initrd at the very top of memory. Under KVM, and with QEMU 10,
// the firmware keeps the ACPI tables in the last page, and the kernel hangs if the initrd's tail
// overwrites them. An initrd of whole pages ends below that page, and the kernel skips the zeros.
Expected<Path> PadInitrd(const Path& initrd, const Path& folder);

}  // namespace blastcell::vmm
