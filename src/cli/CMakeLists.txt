blastcell_index(commands cli_commands.inc)
blastcell_library(cli EXCEPT main.cc LINK bc_api bc_client bc_detonate bc_fetch bc_triage)
blastcell_library(commands GLOB commands/*.cc doctor/*.cc mcp/*.cc LINK bc_cli bc_serve bc_bench bc_check)

add_executable(blastcell main.cc)
target_link_libraries(blastcell PRIVATE bc_commands)
set_target_properties(blastcell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blastcell_sanitize(blastcell)
