/* For the tests of readers. */
#ifndef LAYUP_TESTS_READING_H
#define LAYUP_TESTS_READING_H
#include "support/testing.h"

/* Opens the first `size` bytes of the content; NULL if they are refused. */
struct store *open_cut(struct text content, size_t size, struct error *err);

/* Also closes the store. Without a `warning` to look for, there must be none. */
void check_read(struct store *store, const char *intervals, const char *warning);

/* Those of the first thread's first interval, as stored. They last until the next call. */
const char *attributes_of_first(struct store *store);
#endif
