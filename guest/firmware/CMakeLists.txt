blastcell_data(fwlab firmware/fwlab)

# The stand-in system is cross-compiled on first need, so its sources ship with the binary.
blastcell_data(standin firmware/standin)
foreach(folder src/base src/protocol guest/agent guest/tracer guest/firmware/device)
  blastcell_data(${PROJECT_SOURCE_DIR}/${folder} firmware/sources/${folder})
endforeach()

# Nothing builds this target. It tells the linter how the sources are compiled.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.cc standin/*.cc)
add_library(device_checked OBJECT EXCLUDE_FROM_ALL ${device_sources})

blastcell_helper(outer-init STATIC LINK bc_core
  GLOB outer_init/*.cc device/inside.cc device/links.cc ../agent/boot.cc ../agent/network.cc ../agent/port.cc)
