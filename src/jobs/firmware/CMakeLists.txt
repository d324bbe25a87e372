blastcell_library(firmware GLOB *.cc judge/*.cc output/*.cc LINK bc_report bc_templates bc_jobs
  PKG re2)
