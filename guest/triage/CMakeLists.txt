blastcell_data(${CMAKE_CURRENT_SOURCE_DIR} triage)
