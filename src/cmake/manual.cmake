# The program writes its own manual page and completions, each time that it is linked.
function(layup_writes file folder)
  set(path ${PROJECT_BINARY_DIR}/share/${file})
  add_custom_command(TARGET layup POST_BUILD BYPRODUCTS ${path} VERBATIM
                     COMMAND $<TARGET_FILE:layup> ${ARGN} -o ${path})
  install(FILES ${path} DESTINATION ${folder})
endfunction()

# A program that is built for another machine, or under a sanitizer, may not start here.
if(NOT CMAKE_CROSSCOMPILING AND NOT LAYUP_SANITIZE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/bash)
  set(data ${CMAKE_INSTALL_DATADIR})
  layup_writes(layup.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  layup_writes(bash/layup ${data}/bash-completion/completions completion bash)
  layup_writes(_layup ${data}/zsh/site-functions completion zsh)
  layup_writes(layup.fish ${data}/fish/vendor_completions.d completion fish)
endif()
