# Runs the manual's commands. Once is enough, so the sanitized builds leave it out.
if(NOT LAYUP_SANITIZE)
  add_executable(docs-app app.c)
  target_compile_options(docs-app PRIVATE ${LAYUP_WARNINGS})
  target_link_libraries(docs-app PRIVATE layup_record)
  add_test(NAME docs_commands
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands ${PROJECT_BINARY_DIR} $<TARGET_FILE:docs-app>)
  set_tests_properties(docs_commands PROPERTIES TIMEOUT 600)
endif()
