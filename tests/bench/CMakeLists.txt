# The programs that ./run uses.
add_executable(gen-trace gen_trace.c gen_formats.c)
target_compile_options(gen-trace PRIVATE ${LAYUP_WARNINGS})

add_executable(bench-frames frames.c)
target_compile_options(bench-frames PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-frames PRIVATE layup_rooms)
