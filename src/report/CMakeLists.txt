blastcell_library(report LINK bc_model)
