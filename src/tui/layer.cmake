# ncurses accepts a compiled description, in base64, as the value of TERMINFO.
set(description ${CMAKE_CURRENT_LIST_DIR}/term/fallback.terminfo)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${description})
execute_process(COMMAND tic -I -0 -q -Q2 ${description} OUTPUT_VARIABLE compiled)
string(REGEX MATCH "b64:[^ \t\n]+" compiled "${compiled}")
if(NOT compiled)
  message(WARNING "tic of ncurses 6.1 is missing, so layup will need the machine's terminfo files")
endif()
set_property(SOURCE tui/term/terminfo.c APPEND PROPERTY COMPILE_DEFINITIONS
             LAYUP_TERMINFO="${compiled}")
