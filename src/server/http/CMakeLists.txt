blastcell_library(http LINK bc_base wslay PKG libssl liburiparser)
