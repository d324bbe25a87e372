blastcell_library(codec HOT LINK bc_base)
