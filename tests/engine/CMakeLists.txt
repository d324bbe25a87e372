# Tests that build real jails. They are not sanitized: a sanitizer needs what a jail takes away.
find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(engine_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(engine_tests PRIVATE bc_jail bc_image GTest::gmock GTest::gtest_main)
target_compile_options(engine_tests PRIVATE -O0 -U_FORTIFY_SOURCE)

add_executable(jail_probe EXCLUDE_FROM_ALL probe/main.cc)
add_dependencies(engine_tests jail_probe)
set_target_properties(engine_tests jail_probe PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/engine)

# For tests/firmware/test_rewind.py. It finds libexec beside itself, as `blastcell` does.
add_executable(rewind_probe EXCLUDE_FROM_ALL rewind_probe/main.cc)
target_link_libraries(rewind_probe PRIVATE bc_sandbox)
set_target_properties(rewind_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(engine_tests rewind_probe)
