/* libFuzzer's way in. $LAYUP_FUZZ_TARGET names the target; without it, they are listed. */
#include "fuzzing.h"

#include <stdio.h>

static const struct fuzz_target *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = getenv("LAYUP_FUZZ_TARGET");
    for (size_t i = 0; i < fuzz_target_count; i++) {
        if (!name)
            puts(fuzz_targets[i].name);
        else if (strcmp(name, fuzz_targets[i].name) == 0)
            chosen = &fuzz_targets[i];
    }
    if (chosen)
        return 0;
    if (name)
        fprintf(stderr, "no fuzz target is called '%s'\n", name);
    exit(name ? 2 : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run(chosen, (struct text){(const char *)data, size});
    return 0;
}
