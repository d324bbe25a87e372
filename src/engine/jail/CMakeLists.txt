blastcell_library(jail LINK bc_base PKG libseccomp)
blastcell_helper(warden STATIC GLOB warden/*.cc LINK bc_core)
add_dependencies(bc_jail blastcell-warden)
blastcell_data(${PROJECT_SOURCE_DIR}/packaging/apparmor apparmor)
