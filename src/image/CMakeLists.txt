blastcell_library(image LINK bc_base)
target_compile_options(bc_image PRIVATE -O2)  # On the path of every disk request.
