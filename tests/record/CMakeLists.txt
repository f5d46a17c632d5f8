# It is built from the recorder's sources, so that the sanitizers see into them.
file(GLOB recorder CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/record/*.c)
add_executable(record-scenes scenes.c ${recorder})
target_include_directories(record-scenes PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                 ${PROJECT_SOURCE_DIR}/src)
target_compile_options(record-scenes PRIVATE -Wall)
target_link_libraries(record-scenes PRIVATE Threads::Threads)

foreach(test record_library_test record_threads_test record_reader_test record_command_test
             record_clocks_test record_stacks_test record_watch_test)
  add_dependencies(${test} record-scenes)
  target_compile_definitions(${test} PRIVATE SCENES="$<TARGET_FILE:record-scenes>")
endforeach()

# It compiles its programs itself: unsanitized, and for each OpenMP runtime that there is.
find_program(CLANG clang)
target_compile_definitions(record_watch_test PRIVATE C_COMPILER="${CMAKE_C_COMPILER}"
                           CLANG="${CLANG}" HAS_NAMES=$<TARGET_EXISTS:layup_stacks>)

add_dependencies(record_install_test layup_record layup_record_static)
foreach(library layup_mpi_mpich layup_mpi_openmpi)
  if(TARGET ${library})
    add_dependencies(record_install_test ${library})
    add_dependencies(record_command_test ${library})
  endif()
endforeach()
target_compile_definitions(record_command_test PRIVATE C_COMPILER="${CMAKE_C_COMPILER}")
target_compile_definitions(record_install_test PRIVATE CMAKE="${CMAKE_COMMAND}"
                                                       BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                                                       LIB_FOLDER="${CMAKE_INSTALL_LIBDIR}")

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mpi/CMakeLists.txt)
  add_subdirectory(mpi)
endif()
