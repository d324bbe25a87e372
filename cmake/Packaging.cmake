# `cmake --install`, and the Debian package that scripts/package makes from it.

# The binary finds its parts in ../libexec/blastcell (base/install.cc).
install(TARGETS blastcell DESTINATION bin)
install(DIRECTORY ${BLASTCELL_LIBEXEC}/ DESTINATION libexec/blastcell USE_SOURCE_PERMISSIONS)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${PROJECT_BINARY_DIR}/blastcell
                              manual ${PROJECT_BINARY_DIR}/man1)")
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 DESTINATION share/man)
install(FILES packaging/completions/blastcell.bash DESTINATION share/bash-completion/completions
        RENAME blastcell)
install(FILES packaging/completions/_blastcell DESTINATION share/zsh/vendor-completions)
install(FILES packaging/completions/blastcell.fish DESTINATION share/fish/vendor_completions.d)
install(DIRECTORY packaging/systemd/ DESTINATION lib/systemd/system)
install(FILES README.md DESTINATION share/doc/blastcell)
install(FILES LICENSE DESTINATION share/doc/blastcell RENAME copyright)
install(DIRECTORY docs examples schemas DESTINATION share/doc/blastcell)

# The packages that scripts/packages/NAME.txt lists, as a field of a control file.
function(blastcell_package_field variable name)
  file(STRINGS scripts/packages/${name}.txt names REGEX "^[a-z]")
  list(JOIN names ", " field)
  set(${variable} "${field}" PARENT_SCOPE)
endfunction()
blastcell_package_field(baking templates)
blastcell_package_field(emulating firmware)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The blastcell maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "lab that runs untrusted code in microVMs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Detonates suspicious Linux files, triages vulnerability reports and tests\nfirmware, in snapshots with a fake internet.")
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qemu-system-x86, qemu-utils, passwd, ${baking}")
# A cluster loads its two libraries when it needs them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libnats3.4, libcurl4, ${emulating}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/postinst
                                       ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
include(CPack)
