# The programs that ./run uses.
add_executable(gen-trace gen_trace.c gen_formats.c)
target_compile_options(gen-trace PRIVATE ${LAYUP_WARNINGS})
