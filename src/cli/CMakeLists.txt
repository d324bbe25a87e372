blastcell_index(commands cli_commands.inc)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cc commands/*.cc)
list(REMOVE_ITEM sources main.cc)
blastcell_library(cli GLOB ${sources} LINK bc_api bc_client $<TARGET_NAME_IF_EXISTS:bc_bench>)

add_executable(blastcell main.cc)
target_link_libraries(blastcell PRIVATE bc_cli)
set_target_properties(blastcell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blastcell_sanitize(blastcell)
