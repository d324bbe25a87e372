blastcell_data(fwlab firmware/fwlab)

# The stand-in system is cross-compiled on first need, so its sources ship with the binary.
blastcell_data(standin firmware/standin)
foreach(folder src/base guest/agent guest/protocol guest/tracer guest/firmware/device)
  blastcell_data(${PROJECT_SOURCE_DIR}/${folder} firmware/sources/${folder})
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/src/network/internet.h
               ${BLASTCELL_LIBEXEC}/firmware/sources/src/network/internet.h COPYONLY)

# Nothing runs this native build. It puts the sources under the compiler's warnings and the linter.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.cc standin/*.cc)
add_library(device_checked OBJECT EXCLUDE_FROM_ALL ${device_sources})

blastcell_helper(nest STATIC LINK bc_core
  GLOB nest/*.cc device/inside.cc device/links.cc ../agent/boot.cc ../agent/network.cc ../agent/port.cc)
