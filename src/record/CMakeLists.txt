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
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_options(${library} PRIVATE ${LAYUP_WARNINGS})
  target_link_libraries(${library} PUBLIC -pthread)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME layup-record
                                              POSITION_INDEPENDENT_CODE ON)
endforeach()
set_target_properties(layup_record PROPERTIES SOVERSION 1)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mpi/CMakeLists.txt)
  add_subdirectory(mpi)
endif()
