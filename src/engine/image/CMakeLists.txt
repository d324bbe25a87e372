blastcell_library(image LINK bc_base PKG libxxhash)
