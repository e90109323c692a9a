include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package "${CMAKE_CURRENT_LIST_DIR}/package")

add_custom_command(OUTPUT ulpscope.1 DEPENDS ulpscope "${CMAKE_CURRENT_LIST_DIR}/Manual.cmake" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:ulpscope>" -DOUTPUT=ulpscope.1
          -P "${CMAKE_CURRENT_LIST_DIR}/Manual.cmake")
add_custom_target(manual ALL DEPENDS ulpscope.1)

# Libraries from outside the system's folders, such as conda's, must still be found once the program is installed.
set_target_properties(ulpscope PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ulpscope EXPORT ulpscope)
install(FILES "${PROJECT_BINARY_DIR}/ulpscope.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${package}/completion.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME ulpscope)
# Debian's zsh looks in the first folder under /usr, and in the second under /usr/local.
foreach(folder vendor-completions site-functions)
  install(FILES "${package}/completion.zsh" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${folder}" RENAME _ulpscope)
endforeach()
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)

set(config_folder "${CMAKE_INSTALL_DATADIR}/cmake/ulpscope")
write_basic_package_version_file(ulpscope-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT ulpscope NAMESPACE ulpscope:: FILE UlpscopeTargets.cmake DESTINATION "${config_folder}")
install(FILES "${package}/ulpscope-config.cmake" "${PROJECT_BINARY_DIR}/ulpscope-config-version.cmake"
              "${package}/UlpscopeGate.cmake" "${package}/RunGate.cmake" DESTINATION "${config_folder}")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The ulpscope project")
set(CPACK_PACKAGE_FILE_NAME "ulpscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang") # subjects are compiled by `c++`, which g++-12 alone does not provide
include(CPack)
