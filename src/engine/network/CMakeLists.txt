# Three programs share this folder: the server, the trusted set-up, and the jailed helper.
blastcell_library(network LINK bc_model bc_jail PKG tomlplusplus)

pkg_check_modules(netsetup REQUIRED QUIET IMPORTED_TARGET libmnl libnftables)
blastcell_helper(netsetup GLOB setup/*.cc address.cc LINK bc_core PkgConfig::netsetup)

# The helper is static, because relocating OpenSSL would cost every sandbox more memory than all
# the rest. Unit tests and fuzzers link its services as bc_fakenet.
set(services helper/*.cc helper/services/*.cc address.cc ${PROJECT_SOURCE_DIR}/src/base/hash.cc)
pkg_check_modules(openssl REQUIRED QUIET libssl)
set(libraries bc_core ldns ${openssl_STATIC_LIBRARIES})
blastcell_library(fakenet HOT GLOB ${services} LINK ${libraries})
if(BLASTCELL_SANITIZE)
  blastcell_helper(internet STATIC GLOB helper/program/*.cc ${services} LINK ${libraries})
else()
  blastcell_helper(internet STATIC GLOB helper/program/*.cc LINK bc_fakenet)
  add_dependencies(bc_network blastcell-netsetup blastcell-internet)
endif()
