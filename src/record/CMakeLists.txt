# These libraries go into other people's programs, so they are never sanitized.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(layup_record SHARED ${sources})
add_library(layup_record_static STATIC ${sources})
foreach(library layup_record layup_record_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_options(${library} PRIVATE ${LAYUP_WARNINGS})
  target_link_libraries(${library} PUBLIC -pthread)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME layup-record
                                              POSITION_INDEPENDENT_CODE ON)
endforeach()
target_compile_definitions(layup_record PRIVATE LAYUP_SHARED_RECORDER)
target_compile_options(layup_record PRIVATE -fno-plt)
set_target_properties(layup_record PROPERTIES SOVERSION 1 EXPORT_NAME record)
set_target_properties(layup_record_static PROPERTIES EXPORT_NAME record_static)
# Its code runs when a thread ends or the process forks, also after a dlclose().
target_link_options(layup_record PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:--no-undefined)

# The CMake package and the pkg-config file both find the rest from their own place.
install(TARGETS layup_record layup_record_static EXPORT layup)
install(FILES ${PROJECT_SOURCE_DIR}/include/layup/record.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/layup)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/layup)
install(EXPORT layup NAMESPACE layup:: FILE layupConfig.cmake DESTINATION ${package_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(layupConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/layupConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(layup-record.pc.in layup-record.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/layup-record.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_subdirectory(watch)
add_subdirectory(stacks)
if(LAYUP_WITH_MPI)
  add_subdirectory(mpi)
endif()
