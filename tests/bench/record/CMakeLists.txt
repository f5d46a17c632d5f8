add_executable(bench-record record.c)
target_compile_options(bench-record PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-record PRIVATE layup_record)
