blastcell_library(replay LINK bc_templates bc_report bc_jobs)
