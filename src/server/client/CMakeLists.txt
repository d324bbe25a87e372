blastcell_library(client LINK bc_base bc_codec bc_model bc_http)
