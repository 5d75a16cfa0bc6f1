include(GNUInstallDirs)

install(TARGETS wireprobe)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# install_generated(FORMAT FILE FOLDER): the output of `wireprobe generate FORMAT`.
function(install_generated format file folder)
  set(path ${PROJECT_BINARY_DIR}/generated/${file})
  add_custom_command(OUTPUT ${path} COMMAND wireprobe generate ${format} > ${path} DEPENDS wireprobe)
  add_custom_target(generate_${format} ALL DEPENDS ${path})
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
install_generated(man wireprobe.1 man/man1)
install_generated(schema wireprobe.schema.json wireprobe)
install_generated(bash wireprobe bash-completion/completions)
install_generated(zsh _wireprobe zsh/vendor-completions)
install_generated(fish wireprobe.fish fish/vendor_completions.d)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "wireprobe")
set(CPACK_PACKAGE_DESCRIPTION "Replays probes on several servers and names every difference in their raw replies.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
