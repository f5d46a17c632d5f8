/* Finds a few kinds of byte in a lot of text. One pass, with vector instructions where the
 * processor has them, marks them in a bitmap; a parser then jumps from mark to mark. */
#ifndef LAYUP_BASE_SCAN_H
#define LAYUP_BASE_SCAN_H
#include "layup/base/array.h"
#include "layup/base/text.h"

enum { MARKED_BYTES_LIMIT = 8 };

/* A bit for each byte of a text. The place just past the text's end is always marked. Zeroed, it
 * is ready for marks_find(). */
struct marks {
    ARRAY(uint64_t) words;
    size_t size; /* of the text */
};

/* Marks the bytes of `text` that are among the first MARKED_BYTES_LIMIT of `wanted`, in place of
 * what was marked before. Some 20 GB/s with AVX2, else 1.5. */
void marks_find(struct marks *marks, struct text text, struct text wanted);
void marks_free(struct marks *marks); /* leaves it zeroed */

/* The marks of the 64 places from `at`, which is at most `size`; the first is the lowest bit. */
static inline uint64_t marks_window(const struct marks *marks, size_t at)
{
    const uint64_t *word = marks->words.items + at / 64;
    return word[0] >> at % 64 | word[1] << 1 << (63 - at % 64);
}

/* The first marked place at or after `at`, which is at most `size`. Returns `size` if none is. */
static inline size_t marks_next(const struct marks *marks, size_t at)
{
    uint64_t window;
    while (!(window = marks_window(marks, at)))
        at += 64;
    return at + (size_t)__builtin_ctzll(window);
}

/* Whether [from, to) holds an odd number of marks. `to` is at most `size`. */
static inline bool marks_are_odd(const struct marks *marks, size_t from, size_t to)
{
    uint64_t folded = 0;
    for (; to - from >= 64; from += 64)
        folded ^= marks_window(marks, from);
    folded ^= marks_window(marks, from) & ((UINT64_C(1) << (to - from)) - 1);
    return __builtin_parityll(folded);
}

/* Eight bytes, the first in the lowest bits whatever the machine's byte order. */
static inline uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The value of 1 to 8 digits, without a branch; 8 bytes must be readable. Sets bits in `faults` if
 * they are not all digits. Neighbours are merged into pairs, those into fours, and those into one.
 */
static inline uint64_t digits_value(const char *digits, size_t count, uint64_t *faults)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t values = (load_word(digits) ^ each * '0') << 8 * (8 - count);
    *faults |= (values | (values + each * (0x7f - 9))) & each * 0x80;
    values = (values * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    values = (values * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return values * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* Vector instructions are used unless LAYUP_PORTABLE=1 is in the environment, or this forbids it.
 * The answers are the same. */
void scan_allow_vectors(bool allowed);
#endif
