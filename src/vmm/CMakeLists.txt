blastcell_library(vmm GLOB *.cc qemu/*.cc firecracker/*.cc LINK bc_image bc_jail)

add_library(blastcell-qemu-shim MODULE qemu/shim/shim.cc)
target_compile_options(blastcell-qemu-shim PRIVATE -O2 -fno-exceptions)
set_target_properties(blastcell-qemu-shim PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${BLASTCELL_LIBEXEC})
add_dependencies(bc_vmm blastcell-qemu-shim)
set_source_files_properties(qemu/ram.cc PROPERTIES COMPILE_OPTIONS -O2)  # Runs while a guest is paused.
