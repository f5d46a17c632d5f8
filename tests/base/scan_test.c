#include "support/testing.h"

#include "layup/base/scan.h"

static void check_against_plain_search(struct marks *marks, struct text text, struct text wanted)
{
    marks_find(marks, text, wanted);
    size_t next = text.size;
    bool odd = false;
    assert_int_equal(marks_next(marks, text.size), text.size);
    for (size_t at = text.size; at-- > 0;) {
        if (memchr(wanted.data, text.data[at], wanted.size)) {
            next = at;
            odd = !odd;
        }
        assert_int_equal(marks_next(marks, at), next);
        assert_int_equal(marks_are_odd(marks, at, text.size), odd);
    }
}

static void both_paths_agree_with_a_plain_search(void **state)
{
    (void)state;
    uint64_t seed = 1;
    struct marks marks = {0};
    for (int round = 0; round < 2000; round++) {
        char wanted[MARKED_BYTES_LIMIT];
        size_t wanted_count = random_below(&seed, MARKED_BYTES_LIMIT + 1);
        for (size_t i = 0; i < sizeof wanted; i++)
            wanted[i] = (char)random_next(&seed);

        size_t size = random_below(&seed, 400);
        char *bytes = xcalloc(size, 1); /* exact, so that the sanitizer sees a read past it */
        require(bytes);
        uint64_t rarity = 1 + random_below(&seed, 200);
        for (size_t i = 0; i < size; i++)
            bytes[i] = random_below(&seed, rarity) ? (char)random_next(&seed)
                                                   : wanted[random_below(&seed, sizeof wanted)];
        for (int vectors = 0; vectors < 2; vectors++) {
            scan_allow_vectors(vectors);
            check_against_plain_search(&marks, (struct text){bytes, size},
                                       (struct text){wanted, wanted_count});
        }
        free(bytes);
    }
    marks_free(&marks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_paths_agree_with_a_plain_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
