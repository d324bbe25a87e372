# tests/fuzz/LIB/NAME.cc is the libFuzzer program fuzzers/LIB_NAME, linked against bc_LIB. Only the
# `sanitize` preset has them.
if(BLASTCELL_SANITIZE MATCHES fuzzer-no-link)
  add_custom_target(fuzzers)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cc)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH library)
    cmake_path(GET source STEM name)
    add_executable(${library}_${name} ${source})
    target_link_libraries(${library}_${name} PRIVATE bc_${library} bc_base -fsanitize=fuzzer)
    set_target_properties(${library}_${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
    blastcell_sanitize(${library}_${name})
    add_dependencies(fuzzers ${library}_${name})
  endforeach()
endif()
