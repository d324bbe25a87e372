blastcell_library(model LINK bc_codec)
