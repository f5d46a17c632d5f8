# The library that `layup record` preloads for threads, OpenMP, I/O and samples.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(layup_watch MODULE ${sources} ../mpi/exports.c)
# It defines functions that these two settings would rename or replace.
target_compile_options(layup_watch PRIVATE ${LAYUP_WARNINGS} -ftls-model=initial-exec -fexceptions
                                           -U_FILE_OFFSET_BITS -U_FORTIFY_SOURCE)
target_link_libraries(layup_watch PRIVATE layup_record ${CMAKE_DL_LIBS})
# Binding late would enter the loader from a signal handler, or with the program's locks held.
target_link_options(layup_watch PRIVATE LINKER:--no-undefined LINKER:--hash-style=both
                                        LINKER:-z,now)
set_target_properties(layup_watch PROPERTIES OUTPUT_NAME layup-watch C_VISIBILITY_PRESET hidden
                      BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/..")
install(TARGETS layup_watch DESTINATION ${CMAKE_INSTALL_LIBDIR}/layup)
