find_program(BPF_CLANG NAMES clang-16 clang-19 clang REQUIRED)
set(object ${CMAKE_CURRENT_BINARY_DIR}/programs.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${BPF_CLANG} -target bpf -mcpu=v3 -O2 -g -Wall -Werror -D__TARGET_ARCH_x86
          -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/src
          -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=. -fdebug-compilation-dir=.
          -c guest/tracer/bpf/programs.c -o ${object}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS bpf/programs.c bpf/record.h bpf/kernel.h state.h
          ${PROJECT_SOURCE_DIR}/src/protocol/trace_events.h)

set(module ${CMAKE_CURRENT_BINARY_DIR}/clock_module.o)
add_custom_command(
  OUTPUT ${module}
  COMMAND ${BPF_CLANG} -target x86_64-linux -c ${CMAKE_CURRENT_SOURCE_DIR}/clock_module.s -o ${module}
  DEPENDS clock_module.s)

add_library(bc_tracer STATIC clock_module.cc hooks.cc file_capture.cc idleness.cc process_memory.cc
                             records.cc ring.cc skipper.cc stopper.cc tracer.cc)
set_source_files_properties(clock_module.cc PROPERTIES OBJECT_DEPENDS ${module}
                            COMPILE_DEFINITIONS CLOCK_MODULE="${module}")
# The assembler embeds the object, which a compiler cache would not notice changing.
set_source_files_properties(hooks.cc PROPERTIES OBJECT_DEPENDS ${object}
                            COMPILE_DEFINITIONS BPF_OBJECT="${object}")
set_target_properties(bc_tracer PROPERTIES CXX_COMPILER_LAUNCHER "")
target_compile_options(bc_tracer PRIVATE -O2 -ffunction-sections)
target_link_libraries(bc_tracer PUBLIC bc_core static_bpf)
