# bc_core needs only the C and C++ libraries, so that static programs can link it.
set(core expected.cc fd.cc files.cc printable.cc text.cc user_namespace.cc wire.cc)
add_library(bc_core STATIC ${core})
target_compile_options(bc_core PRIVATE -O2 -ffunction-sections)

find_package(fmt REQUIRED GLOBAL)
blastcell_library(base HOT
  GLOB clock.cc elf.cc hash.cc install.cc json.cc log.cc process.cc relative_name.cc
       steady_clock.cc text_file.cc
  LINK bc_core fmt::fmt
  PKG icu-uc libcrypto)
if(BLASTCELL_SANITIZE)
  # Static programs cannot be sanitized, so all others get a checked copy, which links first.
  target_sources(bc_base PRIVATE ${core})
endif()
set_source_files_properties(install.cc PROPERTIES
  COMPILE_DEFINITIONS BLASTCELL_VERSION="${PROJECT_VERSION}")
# bc_fakenet compiles this file too. As an object of its own, it lets a program link both libraries.
set_source_files_properties(hash.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
