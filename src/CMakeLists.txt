# Every layer but record/ goes into one library, which the program and the tests link.
set(layers base trace formats store import analysis render tui cli)
list(TRANSFORM layers APPEND "/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")

add_library(layup_layers STATIC ${sources})
target_include_directories(layup_layers PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(layup_layers PRIVATE ${LAYUP_WARNINGS})
target_compile_definitions(layup_layers PRIVATE LAYUP_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE cli/launch/installation.c APPEND PROPERTY COMPILE_DEFINITIONS
             LAYUP_BIN_TO_LIB="${bin_to_lib}")
target_link_libraries(layup_layers PUBLIC PkgConfig::NCURSES PkgConfig::TERMKEY PkgConfig::SQLITE
                                         PkgConfig::ZLIB PkgConfig::ZSTD Threads::Threads m
                                         stdc++) # only to demangle names
if(TARGET PkgConfig::UNIBILIUM)
  target_link_libraries(layup_layers PUBLIC PkgConfig::UNIBILIUM)
endif()
if(use_isal)
  target_link_libraries(layup_layers PUBLIC PkgConfig::ISAL)
  set_property(SOURCE base/unpack.c APPEND PROPERTY COMPILE_DEFINITIONS LAYUP_HAVE_ISAL)
endif()

# A layer that generates a source or needs an optional library says so in its own layer.cmake.
file(GLOB layer_scripts CONFIGURE_DEPENDS */layer.cmake)
foreach(script IN LISTS layer_scripts)
  include(${script})
endforeach()

add_executable(layup cli/main.c)
target_compile_options(layup PRIVATE ${LAYUP_WARNINGS})
target_compile_definitions(layup PRIVATE LAYUP_VERSION="${PROJECT_VERSION}")
target_link_libraries(layup PRIVATE layup_layers)
# The cache is keyed by the build id.
target_link_options(layup PRIVATE LINKER:--build-id)
set_target_properties(layup PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(LAYUP_STATIC)
  set_target_properties(layup_layers layup PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_options(layup PRIVATE -static-pie LINKER:-Map=${LAYUP_LINK_MAP})
endif()
install(TARGETS layup)
include(cmake/manual.cmake)

add_subdirectory(record)

# `layup record` looks for these beside the program, and they are installed with it.
foreach(library layup_record layup_record_static layup_mpi_mpich layup_mpi_openmpi layup_watch
                layup_stacks)
  if(TARGET ${library})
    add_dependencies(layup ${library})
  endif()
endforeach()
