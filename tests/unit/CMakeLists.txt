# tests/unit/NAME/*.cc is the program build/unit/NAME, linked against the library bc_NAME.
find_package(GTest REQUIRED)
add_custom_target(unit_tests)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cc)
list(TRANSFORM entries REPLACE "/.*" "")
list(REMOVE_DUPLICATES entries)
foreach(name IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_executable(unit_${name} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(unit_${name} PRIVATE bc_${name} GTest::gmock GTest::gtest_main rapidcheck)
  # Optimising the tests themselves costs more in the compiler than it saves in the run.
  target_compile_options(unit_${name} PRIVATE -O0 -U_FORTIFY_SOURCE)
  set_target_properties(unit_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  blastcell_sanitize(unit_${name})
  add_dependencies(unit_tests unit_${name})
endforeach()
