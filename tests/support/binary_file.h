/* For tests that write a binary trace and read it back. */
#ifndef LAYUP_TESTS_BINARY_FILE_H
#define LAYUP_TESTS_BINARY_FILE_H
#include "support/reading.h"

struct binary {
    struct buffer bytes;
    bool is_little_endian;
};

void binary_number(struct binary *out, int64_t value, int size);
void binary_seconds(struct binary *out, int microseconds);            /* as a double */
void binary_field(struct binary *out, const char *text, size_t size); /* a NUL, then junk */
void binary_words(struct binary *out, const int32_t *words, size_t count);
#define BINARY_WORDS(out, ...) \
    binary_words(out, (int32_t[]){__VA_ARGS__}, COUNT_OF(((int32_t[]){__VA_ARGS__})))

/* "SENDER TIME > RECEIVER TIME {FIELDS}\n" for each arrow. It lasts until the next call. */
const char *messages_of(struct store *store);
/* "STATE/CATEGORY[ unfinished] {DETAIL}\n" for each interval of the first thread. Likewise. */
const char *details_of(struct store *store);

/* Cuts the file at every byte. Each part must be refused, or else warn and hold no fewer intervals
 * than a shorter one. Gives the number in the longest. Then checks that damage is survived. */
uint64_t check_every_cut(struct binary *file);
#endif
