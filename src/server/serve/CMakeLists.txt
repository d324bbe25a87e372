blastcell_library(serve LINK bc_routes bc_compat)
