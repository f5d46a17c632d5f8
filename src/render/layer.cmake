# Builds every file in themes/ into the program.
file(GLOB theme_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/themes/*.theme)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${theme_files})

set(theme_entries "")
foreach(theme_file IN LISTS theme_files)
  get_filename_component(theme_name ${theme_file} NAME_WE)
  file(READ ${theme_file} theme_hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," theme_bytes "${theme_hex}")
  string(APPEND theme_entries "{\"${theme_name}\", (const char[]){${theme_bytes}0}},\n")
endforeach()

file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/themes.inc CONTENT "${theme_entries}")
set_property(SOURCE render/theme/theme.c APPEND PROPERTY INCLUDE_DIRECTORIES
             ${CMAKE_CURRENT_BINARY_DIR}/generated)
