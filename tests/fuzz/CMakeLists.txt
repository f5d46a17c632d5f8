# The targets serve both libFuzzer and replay_test.c, which the folder above builds like any test.
add_library(fuzz_targets STATIC targets.c readers.c stores.c events.c examine.c user_text.c)
target_link_libraries(fuzz_targets PUBLIC test_support)
target_link_libraries(fuzz_replay_test PRIVATE fuzz_targets)

# Built as an object everywhere, so that it is always compiled and linted.
add_library(libfuzzer_main OBJECT libfuzzer_main.c)
target_link_libraries(libfuzzer_main PUBLIC fuzz_targets)
if(LAYUP_SANITIZE MATCHES fuzzer-no-link)
  add_executable(layup-fuzz)
  target_link_libraries(layup-fuzz PRIVATE libfuzzer_main)
  target_link_options(layup-fuzz PRIVATE -fsanitize=fuzzer)
endif()
