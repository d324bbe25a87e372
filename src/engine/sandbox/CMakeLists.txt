blastcell_library(sandbox LINK bc_vmm bc_network bc_store PKG libzstd)
