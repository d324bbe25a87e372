set(parts "")
foreach(part detonate triage replay firmware report templates sandbox network vmm store)
  list(APPEND parts $<TARGET_NAME_IF_EXISTS:bc_${part}>)
endforeach()
blastcell_index(routes api_routes.inc)
blastcell_index(kinds api_kinds.inc)
# The unit tests and fuzzers link only the first, which spares them the slowest files to compile.
blastcell_library(api LINK bc_base bc_http bc_jobs bc_cluster bc_client ${parts})
blastcell_library(routes GLOB routes/*.cc kinds/*.cc LINK bc_api)
