blastcell_library(check LINK bc_jobs bc_sandbox)
