blastcell_helper(agent STATIC GLOB *.cc LINK bc_core bc_tracer)
# Guest memory holds the whole file for as long as the guest lives.
target_link_options(blastcell-agent PRIVATE -s)
