# One library for each family of MPI that is installed. Only its mpi.h is used: see routes.h.
# For the tests, each also gets a target mpi::FAMILY, and the property MPI_LAUNCHER.
set(LAYUP_MPI_COMPILERS "mpicc;mpicc.mpich;mpicc.openmpi" CACHE STRING
    "MPI compiler wrappers to record for; the first of each family counts")
file(GLOB sources CONFIGURE_DEPENDS *.c)

# Sets family, has_mpi_4, folder (that of mpi.h) and link_options; family is empty if it is no use.
function(inspect_mpi compiler)
  set(family "" PARENT_SCOPE)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe.c)
  file(WRITE ${probe} "#include <mpi.h>\n#if MPI_VERSION >= 3\n"
                      "#if defined OPEN_MPI\nlayup_family openmpi\n"
                      "#elif defined MPICH\nlayup_family mpich\n#endif\n#endif\n"
                      "#if MPI_VERSION >= 4\nlayup_has_mpi_4\n#endif\n")
  execute_process(COMMAND ${compiler} -E ${probe} OUTPUT_VARIABLE text RESULT_VARIABLE failed
                  ERROR_QUIET)
  if(failed)
    # A conda mpicc asks for conda's own compiler, which need not be installed.
    execute_process(COMMAND ${CMAKE_COMMAND} -E env MPICH_CC=${CMAKE_C_COMPILER}
                            OMPI_CC=${CMAKE_C_COMPILER} ${compiler} -E ${probe}
                    OUTPUT_VARIABLE text RESULT_VARIABLE failed ERROR_QUIET)
  endif()
  if(failed OR NOT text MATCHES "\"([^\"\n]*)/mpi\\.h\"")
    return()
  endif()
  set(folder ${CMAKE_MATCH_1} PARENT_SCOPE)
  string(REGEX MATCH layup_has_mpi_4 has_mpi_4 "${text}")
  set(has_mpi_4 ${has_mpi_4} PARENT_SCOPE)
  if(text MATCHES "layup_family ([a-z]+)")
    set(family ${CMAKE_MATCH_1} PARENT_SCOPE)
  endif()
  execute_process(COMMAND ${compiler} -show OUTPUT_VARIABLE command ERROR_QUIET)
  separate_arguments(options UNIX_COMMAND "${command}")
  list(FILTER options INCLUDE REGEX "^-(L|l|Wl,)")
  list(TRANSFORM options REPLACE "^-L(.+)" "-L\\1 -Wl,-rpath,\\1") # conda's has no rpath
  # As one item, or CMake would drop a repeated -Wl,-rpath.
  list(JOIN options " " options)
  set(link_options "${options}" PARENT_SCOPE)
endfunction()

function(add_mpi_library compiler)
  inspect_mpi(${compiler})
  set(library layup_mpi_${family})
  if(NOT family OR TARGET ${library})
    return()
  endif()
  message(STATUS "Recording MPI programs of ${family}, from ${compiler}")

  add_library(${library} MODULE ${sources})
  target_include_directories(${library} SYSTEM PRIVATE ${folder})
  target_compile_options(${library} PRIVATE ${LAYUP_WARNINGS} -ftls-model=initial-exec -fexceptions
                                            -fno-plt)
  if(has_mpi_4)
    target_compile_definitions(${library} PRIVATE LAYUP_HAVE_MPI_4)
  endif()
  target_link_libraries(${library} PRIVATE layup_record ${CMAKE_DL_LIBS})
  # exports.c reads the number of symbols from the older kind of hash table.
  target_link_options(${library} PRIVATE LINKER:--no-undefined LINKER:--hash-style=both)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME layup-mpi-${family}
                        C_VISIBILITY_PRESET hidden BUILD_RPATH_USE_ORIGIN ON
                        INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/layup)

  add_library(mpi::${family} INTERFACE IMPORTED GLOBAL)
  string(REGEX REPLACE "mpicc([^/]*)$" "mpirun\\1" launcher ${compiler})
  set_target_properties(mpi::${family} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${folder}
                        INTERFACE_LINK_LIBRARIES "${link_options}")
  set_target_properties(${library} PROPERTIES MPI_LAUNCHER ${launcher})
endfunction()

# The exported functions pass their arguments on as 64-bit words.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  foreach(name IN LISTS LAYUP_MPI_COMPILERS)
    unset(found_compiler CACHE)
    find_program(found_compiler ${name})
    if(found_compiler)
      add_mpi_library(${found_compiler})
    endif()
  endforeach()
  unset(found_compiler CACHE)
endif()
