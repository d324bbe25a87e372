blastcell_library(firmware LINK bc_report bc_templates bc_jobs PKG re2)
