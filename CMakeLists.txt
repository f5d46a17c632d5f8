cmake_minimum_required(VERSION 3.16)
project(layup VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Timeline viewer for traces of parallel programs, in the terminal")

option(LAYUP_STRICT "Treat compiler warnings as errors" OFF)
option(LAYUP_TESTS "Build the tests and benchmarks" OFF)
option(LAYUP_STATIC "Link the program statically, so that it needs no library to run" OFF)
option(LAYUP_WITH_MPI "Record the programs of each MPI that is installed" ON)
set(LAYUP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
# Assertions stay on wherever the tests are built.
if(NOT LAYUP_TESTS)
  add_compile_definitions(NDEBUG)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(LAYUP_SANITIZE)
  add_compile_options(-fsanitize=${LAYUP_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${LAYUP_SANITIZE})
endif()

set(LAYUP_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                   -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                   $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
                   $<$<BOOL:${LAYUP_STRICT}>:-Werror>)

set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed, within the prefix")
include(GNUInstallDirs)
set(LAYUP_LINK_MAP ${PROJECT_BINARY_DIR}/layup.map)
include(src/cmake/dependencies.cmake)
add_subdirectory(src)
add_subdirectory(packaging)

if(LAYUP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
