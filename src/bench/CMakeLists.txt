blastcell_index(suites bench_suites.inc)
blastcell_library(bench GLOB *.cc suites/*.cc LINK bc_client bc_detonate bc_triage bc_template_job bc_firmware bc_report bc_sandbox bc_templates)
