blastcell_library(template_job LINK bc_templates bc_jobs)
