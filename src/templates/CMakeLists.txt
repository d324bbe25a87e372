blastcell_library(templates LINK bc_sandbox bc_http PKG tomlplusplus)
blastcell_data(tools template-tools)
blastcell_data(${PROJECT_SOURCE_DIR}/guest/templates templates)
