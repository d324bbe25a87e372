# Language level, warnings, hardening, and the tools that keep builds quick.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# Every first run waits for the compiler, and the server mostly waits for its guests. The helpers
# and the agent, where the time does count, ask for -O2 themselves.
set(CMAKE_CXX_FLAGS_RELEASE -O1)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(BLASTCELL_SANITIZE "" CACHE STRING "Sanitizers for host code, as given to -fsanitize")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fstack-protector-strong -pthread)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # When it optimises, GCC reports these falsely, inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds
                      -Wno-stringop-overflow -Wno-stringop-overread)
endif()
add_compile_definitions(_GLIBCXX_ASSERTIONS $<$<CONFIG:Release>:_FORTIFY_SOURCE=2>)
add_link_options(LINKER:-z,relro LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout on a machine share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>
                      "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
find_program(MOLD mold)
if(MOLD)
  # Unless code has pages of its own, mold 1.10 can begin RELRO in an unmapped page, and the program
  # does not start. That happens when the code ends in the last seven bytes of a page.
  add_link_options(-fuse-ld=mold LINKER:-z,separate-code)
endif()

find_package(PkgConfig REQUIRED)
