blastcell_library(firmware GLOB *.cc fuzz/*.cc judge/*.cc output/*.cc
  LINK bc_report bc_templates bc_jobs PKG re2)

# libFuzzer supplies its main function.
blastcell_helper(mutator GLOB fuzz/mutator/*.cc fuzz/tokens.cc mutate.cc
  LINK bc_core -fsanitize=fuzzer)
