blastcell_library(triage GLOB *.cc judge/*.cc output/*.cc
  LINK bc_templates bc_report bc_jobs bc_behaviour PKG re2)
