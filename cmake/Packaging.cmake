# `cmake --install`, and the Debian package that scripts/package makes from it.

# The binary finds its parts in ../libexec/blastcell (base/install.cc).
install(TARGETS blastcell DESTINATION bin)
install(DIRECTORY ${BLASTCELL_LIBEXEC}/ DESTINATION libexec/blastcell USE_SOURCE_PERMISSIONS)
# Made by the build, so that `sudo cmake --install` leaves no folder of root's in it.
add_custom_command(
  OUTPUT man1/blastcell.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf man1
  COMMAND blastcell manual man1
  DEPENDS blastcell)
add_custom_target(manual ALL DEPENDS man1/blastcell.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 DESTINATION share/man)
install(FILES packaging/completions/blastcell.bash DESTINATION share/bash-completion/completions
        RENAME blastcell)
# zsh looks in the one below /usr, and in the other below /usr/local.
foreach(folder vendor-completions site-functions)
  install(FILES packaging/completions/_blastcell DESTINATION share/zsh/${folder})
endforeach()
install(FILES packaging/completions/blastcell.fish DESTINATION share/fish/vendor_completions.d)
install(DIRECTORY packaging/systemd/ DESTINATION lib/systemd/system)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/blastcell)
install(FILES LICENSE DESTINATION share/doc/blastcell RENAME copyright)
install(DIRECTORY docs examples schemas DESTINATION share/doc/blastcell USE_SOURCE_PERMISSIONS)

# blastcell_package_field(VARIABLE LIST...): the lists' packages, as a field of a control file.
function(blastcell_package_field variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  execute_process(COMMAND scripts/packages/names ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ", " field "${names}")
  set(${variable} "${field}" PARENT_SCOPE)
endfunction()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The blastcell maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "lab that runs untrusted code in microVMs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Detonates suspicious Linux files, triages vulnerability reports and tests\nfirmware, in snapshots with a fake internet.")
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
blastcell_package_field(CPACK_DEBIAN_PACKAGE_DEPENDS
                        packaging/depends.txt scripts/packages/templates.txt
                        scripts/packages/registries.txt)
blastcell_package_field(CPACK_DEBIAN_PACKAGE_RECOMMENDS
                        packaging/recommends.txt scripts/packages/firmware.txt)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/postinst
                                       ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
include(CPack)
