# For each MPI: programs to record, and recording_test.c, which runs them. Only the test is sanitized.
function(without_sanitizers target)
  foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_target_property(options ${target} ${property})
    if(options)
      list(FILTER options EXCLUDE REGEX "sanitize")
      set_target_properties(${target} PROPERTIES ${property} "${options}")
    endif()
  endforeach()
  target_compile_options(${target} PRIVATE -Wall $<$<C_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
endfunction()

function(add_mpi_program name family)
  add_executable(${name}-${family} ${ARGN})
  target_link_libraries(${name}-${family} PRIVATE mpi::${family} Threads::Threads)
  without_sanitizers(${name}-${family})
endfunction()

add_library(other-node MODULE other_node.c)
target_link_libraries(other-node PRIVATE ${CMAKE_DL_LIBS})
without_sanitizers(other-node)

foreach(family mpich openmpi)
  if(NOT TARGET layup_mpi_${family})
    continue()
  endif()
  add_mpi_program(job ${family} job.c job_messages.c job_collectives.c)
  add_mpi_program(ping-pong ${family} ping_pong.c)
  add_mpi_program(solver ${family} ${PROJECT_SOURCE_DIR}/sample-logs/solver.c)
  target_link_libraries(solver-${family} PRIVATE layup_record m)

  set(test record_${family}_test)
  get_target_property(launcher layup_mpi_${family} MPI_LAUNCHER)
  add_executable(${test} recording_test.c)
  target_link_libraries(${test} PRIVATE test_support)
  target_compile_definitions(${test} PRIVATE FAMILY="${family}" LAUNCHER="${launcher}"
                             PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}"
                             LIBRARIES="$<TARGET_FILE_DIR:layup_mpi_${family}>")
  add_dependencies(${test} layup layup_mpi_${family} job-${family} other-node)
  add_test(NAME ${test} COMMAND ${test})
  # MPICH's ranks spin while they wait, so each job is quicker with the machine to itself.
  set_tests_properties(${test} PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
endforeach()
