blastcell_library(codec LINK bc_base)
