# What is installed beside the program, and CPack's settings: a tarball if it is static, else a .deb.
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/sample-logs
                  ${PROJECT_SOURCE_DIR}/themes DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_PACKAGE_CONTACT "The layup project" CACHE STRING "The maintainer of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

if(LAYUP_STATIC)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME layup-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

  # The C library draws no UTF-8 without this file, which a bare machine may lack.
  find_file(LAYUP_LOCALE_FILE LC_CTYPE PATHS /usr/lib/locale/C.utf8 /usr/lib/locale/C.UTF-8
            NO_DEFAULT_PATH DOC "The characters of the locale C.UTF-8")
  if(LAYUP_LOCALE_FILE)
    install(FILES ${LAYUP_LOCALE_FILE} DESTINATION ${CMAKE_INSTALL_LIBDIR}/layup/locale/C.utf8)
  endif()

  add_custom_command(OUTPUT notices.txt DEPENDS layup notices VERBATIM
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/notices ${LAYUP_LINK_MAP} notices.txt)
  add_custom_target(layup_notices ALL DEPENDS notices.txt)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/notices.txt DESTINATION ${CMAKE_INSTALL_DOCDIR})
else()
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DESCRIPTION
      "layup shows what every rank, thread, cpu and GPU stream of a parallel program
was doing. It reads Chrome JSON, OTF2, Paje and other formats as they are,
says who made the others wait, and records MPI programs.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  # The MPI libraries link no MPI, so none is among the dependencies that this finds.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mpich | openmpi-bin")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian_layout.cmake)
endif()
include(CPack)
