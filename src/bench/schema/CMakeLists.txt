# Only scripts/generate needs this program.
add_executable(bench_schema EXCLUDE_FROM_ALL main.cc)
target_link_libraries(bench_schema PRIVATE bc_codec)
set_target_properties(bench_schema PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
