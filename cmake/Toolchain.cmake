# Language level, warnings, hardening, and the tools that keep builds quick.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# Most of a file's compile time goes on the standard library's templates. A unity build compiles a
# target's files as one, and pays for them once. So a name in an anonymous namespace must be unique
# in its target.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "The most files to compile as one; 0: no limit")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(BLASTCELL_OPTIMISE_ONLY_HOT "Leave libraries that mostly wait for a guest unoptimised")
set(BLASTCELL_SANITIZE "" CACHE STRING "Sanitizers for host code, as given to -fsanitize")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fstack-protector-strong -pthread)
add_compile_definitions(_GLIBCXX_ASSERTIONS $<$<CONFIG:Release>:_FORTIFY_SOURCE=2>)
add_link_options(LINKER:-z,relro LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout on a machine share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
  add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
endif()
find_program(MOLD mold)
if(MOLD)
  # Unless code has pages of its own, mold 1.10 can begin RELRO in an unmapped page, and the program
  # does not start. That happens when the code ends in the last seven bytes of a page.
  add_link_options(-fuse-ld=mold LINKER:-z,separate-code)
endif()

find_package(PkgConfig REQUIRED)
