blastcell_library(jobs LINK bc_base bc_report bc_store bc_templates tlsh
  $<TARGET_NAME_IF_EXISTS:bc_network>)
