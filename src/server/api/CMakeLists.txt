blastcell_index(routes api_routes.inc)
blastcell_index(kinds api_kinds.inc)
# The unit tests and fuzzers link only the first, which needs no kind of job.
blastcell_library(api EXCEPT all_kinds.cc LINK bc_http bc_client bc_cluster bc_jobs bc_templates)
blastcell_library(routes GLOB all_kinds.cc routes/*.cc kinds/*.cc
                  LINK bc_api bc_report bc_detonate bc_fetch bc_triage bc_firmware bc_replay bc_template_job)
