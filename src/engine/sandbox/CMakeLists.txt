blastcell_library(sandbox HOT LINK bc_vmm bc_network bc_store PKG libzstd)
