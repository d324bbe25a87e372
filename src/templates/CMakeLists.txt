blastcell_library(templates LINK bc_base $<TARGET_NAME_IF_EXISTS:bc_sandbox> PKG tomlplusplus)
blastcell_data(tools template-tools)
blastcell_data(${PROJECT_SOURCE_DIR}/guest/templates templates)
