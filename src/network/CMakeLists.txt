# Three programs share this folder: the server, the trusted set-up, and the jailed helper.
blastcell_library(network LINK bc_base bc_jail PKG tomlplusplus)

pkg_check_modules(netsetup REQUIRED QUIET IMPORTED_TARGET libmnl libnftables)
blastcell_helper(netsetup GLOB setup/*.cc address.cc LINK bc_core PkgConfig::netsetup)

# Static, because relocating OpenSSL would cost every sandbox more memory than all the rest.
blastcell_helper(internet STATIC GLOB helper/*.cc helper/services/*.cc address.cc
                 LINK bc_core ldns ssl crypto)
add_dependencies(bc_network blastcell-netsetup blastcell-internet)
