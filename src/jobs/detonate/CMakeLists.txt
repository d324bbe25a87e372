blastcell_library(detonate
  GLOB *.cc judge/*.cc output/*.cc helpers/client.cc
  LINK bc_behaviour bc_image bc_jail bc_jobs
  PKG re2)

# The programs that parse hostile bytes, each run in a jail (helpers/client.h).
pkg_check_modules(ext2fs REQUIRED QUIET IMPORTED_TARGET ext2fs com_err)
pkg_check_modules(scanning REQUIRED QUIET IMPORTED_TARGET yara)
pkg_check_modules(identifying REQUIRED QUIET IMPORTED_TARGET libelf re2)
blastcell_library(identify HOT GLOB examine/elf.cc examine/identify.cc examine/language.cc
  examine/static_facts.cc examine/text.cc LINK bc_base bc_codec tlsh PkgConfig::identifying)
blastcell_helper(examine GLOB examine/disk_diff.cc examine/filesystem.cc examine/journal.cc
  examine/main.cc helpers/service.cc LINK bc_identify bc_image PkgConfig::ext2fs)
blastcell_library(finder HOT GLOB scan/decode.cc scan/finder.cc LINK bc_base PKG libarchive re2 zlib)
target_compile_definitions(bc_finder PRIVATE ZLIB_CONST)
blastcell_helper(scan GLOB scan/main.cc scan/search.cc scan/yara.cc scan/zip.cc helpers/service.cc
  LINK bc_finder PkgConfig::scanning)
blastcell_helper(symbols GLOB symbols/*.cc helpers/service.cc LINK bc_base static_bpf)
target_compile_options(blastcell-examine PRIVATE -O2)
blastcell_data(${PROJECT_SOURCE_DIR}/guest/drivers drivers)
add_dependencies(bc_detonate blastcell-examine blastcell-scan blastcell-symbols)
