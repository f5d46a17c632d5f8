# The programs that ./run uses.
add_executable(gen-trace gen_trace.c gen_formats.c gen_profilers.c gen_protobuf.c)
target_compile_options(gen-trace PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(gen-trace PRIVATE layup_layers)

add_executable(gen-shape gen_shape.c)
target_compile_options(gen-shape PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(gen-shape PRIVATE layup_layers)

add_executable(gen-mpi gen_mpi.c)

add_executable(gen-torch gen_torch.c)
target_compile_options(gen-torch PRIVATE ${LAYUP_WARNINGS})

add_executable(bench-windows windows.c)
target_compile_options(bench-windows PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-windows PRIVATE layup_layers)

add_executable(bench-refresh refresh.c)
target_compile_options(bench-refresh PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-refresh PRIVATE layup_layers)

add_executable(bench-keys keys.c)
target_compile_options(bench-keys PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-keys PRIVATE layup_layers util)

add_executable(bench-first-picture first_picture.c)
target_compile_options(bench-first-picture PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-first-picture PRIVATE layup_layers util)

add_executable(bench-frames frames.c)
target_compile_options(bench-frames PRIVATE ${LAYUP_WARNINGS})
target_link_libraries(bench-frames PRIVATE layup_layers)

if(LAYUP_WITH_OTF2 AND TARGET PkgConfig::OTF2)
  add_executable(csv-to-otf2 csv_to_otf2.c)
  target_compile_options(csv-to-otf2 PRIVATE ${LAYUP_WARNINGS})
  target_link_libraries(csv-to-otf2 PRIVATE layup_layers)
endif()

add_subdirectory(record)
