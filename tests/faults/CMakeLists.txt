# layup_faulty is the program with injector.c linked in, which also catches its libraries' calls.
add_executable(layup_faulty ${PROJECT_SOURCE_DIR}/src/cli/main.c injector.c)
target_compile_definitions(layup_faulty PRIVATE LAYUP_VERSION="${PROJECT_VERSION}")
target_link_libraries(layup_faulty PRIVATE layup_layers ${CMAKE_DL_LIBS})
target_link_options(layup_faulty PRIVATE LINKER:--build-id)
# A sanitizer allocates before it is ready to check anything.
set_source_files_properties(injector.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-fno-builtin")

add_library(fault_sweep STATIC sweep.c)
target_compile_definitions(fault_sweep PUBLIC FAULTY_PROGRAM="$<TARGET_FILE:layup_faulty>")
target_link_libraries(fault_sweep PUBLIC test_support)
add_dependencies(fault_sweep layup_faulty)

file(GLOB fault_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS fault_tests)
  get_filename_component(name ${source} NAME_WE)
  target_link_libraries(faults_${name} PRIVATE fault_sweep)
endforeach()
