blastcell_library(report LINK bc_base)
