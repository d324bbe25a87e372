blastcell_library(fetch LINK bc_detonate bc_triage)
blastcell_data(tools fetch-tools)
