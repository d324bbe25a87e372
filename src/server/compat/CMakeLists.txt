blastcell_library(compat GLOB */*.cc LINK bc_api bc_detonate)
