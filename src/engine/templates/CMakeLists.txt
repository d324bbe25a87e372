blastcell_library(templates LINK bc_sandbox PKG tomlplusplus)
blastcell_data(tools template-tools)
blastcell_data(${PROJECT_SOURCE_DIR}/guest/templates templates)
