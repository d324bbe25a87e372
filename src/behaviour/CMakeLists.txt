blastcell_library(behaviour HOT GLOB *.cc rules/*.cc LINK bc_report bc_sandbox PKG re2 yaml-cpp)

blastcell_data(signatures signatures)
add_dependencies(bc_behaviour data_signatures)
