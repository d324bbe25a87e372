blastcell_helper(run-as STATIC GLOB *.cc)
