blastcell_library(client LINK bc_base bc_http)
