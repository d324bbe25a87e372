# The kinds of target that this project has. See docs/development.md.

# Programs and data that the `blastcell` binary finds beside itself (base/install.h).
set(BLASTCELL_LIBEXEC ${PROJECT_BINARY_DIR}/libexec)

function(blastcell_sanitize target)
  if(BLASTCELL_SANITIZE)
    target_compile_options(${target} PRIVATE -g1 -fsanitize=${BLASTCELL_SANITIZE}
                                             -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${BLASTCELL_SANITIZE})
  endif()
endfunction()

# blastcell_library(NAME [HOT] [GLOB pattern...] [EXCEPT file...] [LINK target...] [PKG pkg-config-module...])
# The static library bc_NAME, from the folder's *.cc unless GLOB says otherwise.
# A HOT one works on every page, packet, event or record, so the default build optimises it too.
function(blastcell_library name)
  cmake_parse_arguments(ARG "HOT" "" "GLOB;EXCEPT;LINK;PKG" ${ARGN})
  if(NOT ARG_GLOB)
    set(ARG_GLOB *.cc)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_GLOB})
  list(TRANSFORM ARG_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${ARG_EXCEPT})
  add_library(bc_${name} STATIC ${sources})
  target_link_libraries(bc_${name} PUBLIC ${ARG_LINK})
  if(ARG_PKG)
    pkg_check_modules(pkg_${name} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${ARG_PKG})
    target_link_libraries(bc_${name} PUBLIC PkgConfig::pkg_${name})
  endif()
  if(BLASTCELL_OPTIMISE_ONLY_HOT AND NOT ARG_HOT)
    target_compile_options(bc_${name} PRIVATE -O0 -U_FORTIFY_SOURCE)
  endif()
  blastcell_sanitize(bc_${name})
endfunction()

# blastcell_helper(NAME [STATIC] GLOB pattern... [LINK target...])
# The program libexec/blastcell-NAME. A STATIC one is always optimised and never sanitized.
function(blastcell_helper name)
  cmake_parse_arguments(ARG "STATIC" "" "GLOB;LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_GLOB})
  add_executable(blastcell-${name} ${sources})
  target_link_libraries(blastcell-${name} PRIVATE ${ARG_LINK})
  set_target_properties(blastcell-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BLASTCELL_LIBEXEC})
  if(ARG_STATIC)
    target_compile_options(blastcell-${name} PRIVATE -O2)
    target_link_options(blastcell-${name} PRIVATE -static LINKER:--gc-sections)
    set_target_properties(blastcell-${name} PROPERTIES LINK_SEARCH_START_STATIC ON
                                                       LINK_SEARCH_END_STATIC ON)
  else()
    blastcell_sanitize(blastcell-${name})
  endif()
endfunction()

# blastcell_data(FOLDER NAME): makes libexec/NAME a copy of FOLDER.
function(blastcell_data folder name)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  list(FILTER files EXCLUDE REGEX "__pycache__|CMakeLists.txt")
  file(GLOB_RECURSE copies RELATIVE ${BLASTCELL_LIBEXEC}/${name} ${BLASTCELL_LIBEXEC}/${name}/*)
  list(REMOVE_ITEM copies ${files})
  foreach(stale IN LISTS copies)
    file(REMOVE ${BLASTCELL_LIBEXEC}/${name}/${stale})
  endforeach()
  foreach(file IN LISTS files)
    add_custom_command(
      OUTPUT ${BLASTCELL_LIBEXEC}/${name}/${file}
      COMMAND ${CMAKE_COMMAND} -E copy ${folder}/${file} ${BLASTCELL_LIBEXEC}/${name}/${file}
      DEPENDS ${folder}/${file})
  endforeach()
  list(TRANSFORM files PREPEND ${BLASTCELL_LIBEXEC}/${name}/)
  string(MAKE_C_IDENTIFIER data_${name} target)
  add_custom_target(${target} ALL DEPENDS ${files})
endfunction()

# blastcell_index(FOLDER FILE): writes FILE, with a line `ENTRY(CamelCaseName)` for each
# FOLDER/snake_case_name.cc in alphabetical order. A command, route group, job kind or benchmark
# is thus added by adding its file, and the order never depends on linking.
function(blastcell_index folder output)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  set(lines "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(REPLACE "_" ";" words ${stem})
    set(name "")
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 first)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${first} first)
      string(APPEND name ${first}${rest})
    endforeach()
    string(APPEND lines "ENTRY(${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${output} CONTENT "${lines}")
endfunction()
include_directories(${PROJECT_BINARY_DIR}/generated)

# libbpf, with all that it needs when it is linked statically.
add_library(static_bpf INTERFACE)
target_link_libraries(static_bpf INTERFACE libbpf.a libelf.a libz.a libzstd.a)
target_sources(static_bpf INTERFACE ${CMAKE_CURRENT_LIST_DIR}/libelf_gap.cc)
