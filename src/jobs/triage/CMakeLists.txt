blastcell_library(triage LINK bc_templates bc_report bc_jobs bc_detonate)
