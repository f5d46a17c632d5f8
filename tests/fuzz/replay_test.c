/* Gives each fuzz target its seeds, the inputs that once failed, and seeded mutations of both. */
#include "fuzzing.h"

#include "support/testing.h"

#include <glob.h>
#include <stdio.h>

static void mutate(struct buffer *bytes, uint64_t *seed)
{
    static const char *const extremes[] = {"\xff\xff\xff\x7f",
                                           "\xff\xff\xff\xff\xff\xff\xff\xff",
                                           "9223372036854775807",
                                           "-",
                                           "\n",
                                           "\x80"};
    size_t at = random_below(seed, bytes->size + 1);
    size_t span = random_below(seed, MIN(bytes->size - at, 32) + 1);
    struct text old = buffer_text(bytes), middle = TEXT("");
    char byte = (char)random_next(seed);
    switch (random_below(seed, 5)) {
    case 0:
        span = bytes->size - at; /* cut short */
        break;
    case 1:
        break; /* left out */
    case 2:
        middle = (struct text){old.data + at, span}; /* repeated */
        span = 0;
        break;
    case 3:
        middle = text_of(extremes[random_below(seed, COUNT_OF(extremes))]);
        span = middle.size;
        break;
    default:
        middle = (struct text){&byte, 1};
        span = 1;
    }
    struct buffer changed = {0};
    buffer_add(&changed, old.data, at);
    buffer_add_text(&changed, middle);
    buffer_add_text(&changed, text_after(old, at + span));
    buffer_free(bytes);
    *bytes = changed;
}

/* In memory of its exact size, so that the sanitizer sees a read past its end. */
static void give(const struct fuzz_target *target, struct text input)
{
    char *copy = xcalloc(input.size, 1);
    require(copy);
    memcpy(copy, input.data, input.size);
    target->run(target, (struct text){copy, input.size});
    free(copy);
}

static void target_survives(void **state)
{
    const struct fuzz_target *target = *state;
    char pattern[100];
    snprintf(pattern, sizeof pattern, "tests/fuzz/{seeds,faults}/%s/*", target->name);
    glob_t found;
    require(glob(source_path(pattern), GLOB_BRACE, NULL, &found) == 0 && found.gl_pathc > 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        print_message("%s\n", found.gl_pathv[i]);
        give(target, file_content(found.gl_pathv[i]));
    }

    uint64_t seed = text_hash(text_of(target->name), 0);
    for (unsigned i = 0; i < target->mutations; i++) {
        struct buffer bytes = {0};
        buffer_add_text(&bytes, file_content(found.gl_pathv[i % found.gl_pathc]));
        for (uint64_t changes = 1 + random_below(&seed, 4); changes > 0; changes--)
            mutate(&bytes, &seed);
        give(target, buffer_text(&bytes));
        buffer_free(&bytes);
    }
    globfree(&found);
}

static void every_format_has_a_target(void **state)
{
    for (size_t i = 0; i < known_format_count; i++) {
        bool has_one = false;
        for (size_t t = 0; t < fuzz_target_count; t++)
            has_one |= strcmp(fuzz_targets[t].name, known_formats[i]->name) == 0;
        require(has_one);
    }
}

int main(void)
{
    struct CMUnitTest tests[64] = {cmocka_unit_test(every_format_has_a_target)};
    size_t count = 1;
    for (size_t i = 0; i < fuzz_target_count && count < COUNT_OF(tests); i++)
        tests[count++] = (struct CMUnitTest){fuzz_targets[i].name, target_survives,
                                             .initial_state = (void *)&fuzz_targets[i]};
    return _cmocka_run_group_tests("replay", tests, count, NULL, NULL);
}
