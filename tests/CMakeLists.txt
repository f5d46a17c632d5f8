# Each LAYER/NAME_test.c is a cmocka program. The helpers in support/ are linked into all of them.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(test_support PUBLIC -Wall)
target_compile_definitions(test_support PUBLIC LAYUP_PROGRAM="$<TARGET_FILE:layup>"
                                               LAYUP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC layup_layers PkgConfig::CMOCKA PkgConfig::VTERM util)

file(GLOB tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.c)
foreach(source IN LISTS tests)
  string(REGEX REPLACE "^(.*)/(.*)\\.c$" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} layup)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

# A folder that needs more than that has a CMakeLists.txt of its own.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
