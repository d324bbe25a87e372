# libnats and libcurl are loaded only by a process that joins a cluster (shared_library.h).
find_library(NATS_LIBRARY nats REQUIRED)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${NATS_LIBRARY} OUTPUT_VARIABLE headers)
string(REGEX MATCH "SONAME +([^\n]+)" soname "${headers}")
set_source_files_properties(nats.cc PROPERTIES COMPILE_DEFINITIONS NATS_SONAME="${CMAKE_MATCH_1}")
blastcell_library(cluster LINK bc_http bc_jobs bc_sandbox bc_templates ${CMAKE_DL_LIBS} PKG pugixml)
