blastcell_library(report HOT LINK bc_model)
