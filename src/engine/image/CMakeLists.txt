blastcell_library(image HOT LINK bc_base PKG libxxhash)
