blastcell_library(http HOT LINK bc_base wslay PKG libssl liburiparser)
