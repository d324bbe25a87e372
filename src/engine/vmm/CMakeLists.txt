blastcell_library(vmm HOT GLOB *.cc qemu/*.cc firecracker/*.cc LINK bc_image bc_jail PKG fuse3)
blastcell_helper(mounter STATIC GLOB firecracker/mounter/*.cc LINK bc_core)

add_library(blastcell-qemu-shim MODULE qemu/shim/shim.cc qemu/shim/rewind.cc
  qemu/shim/coverage.cc)
target_compile_options(blastcell-qemu-shim PRIVATE -O2 -fno-exceptions)
set_target_properties(blastcell-qemu-shim PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${BLASTCELL_LIBEXEC})
add_dependencies(bc_vmm blastcell-qemu-shim blastcell-mounter)
