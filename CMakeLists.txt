cmake_minimum_required(VERSION 3.25)
# Clang compiles this project faster than GCC does. These are its names in Debian 12 and 13.
# Called as /bin/clang++, it names its headers by paths that Ninja cannot find, and every build
# starts again from nothing.
find_program(CMAKE_CXX_COMPILER NAMES clang++-16 clang++-19 clang++ HINTS /usr/bin REQUIRED)
project(blastcell VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

# Every folder of src/, guest/ and tests/ that has a CMakeLists.txt is one part of the build.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS src/CMakeLists.txt guest/CMakeLists.txt)
file(GLOB test_parts CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
foreach(part IN LISTS parts test_parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/Packaging.cmake)
