#include "layup/base/scan.h"

#include <stdatomic.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { WORD_BITS = 64 };
enum permission { UNDECIDED, ALLOWED, FORBIDDEN };

static _Atomic enum permission vectors;

void scan_allow_vectors(bool allowed)
{
    vectors = allowed ? ALLOWED : FORBIDDEN;
}

static void mark_portably(uint64_t *words, struct text text, struct text wanted)
{
    unsigned char is_wanted[256] = {0};
    for (size_t i = 0; i < wanted.size; i++)
        is_wanted[(unsigned char)wanted.data[i]] = 1;

    for (size_t from = 0; from < text.size; from += WORD_BITS) {
        uint64_t word = 0;
        for (size_t at = MIN(from + WORD_BITS, text.size); at > from; at--)
            word = word * 2 + is_wanted[(unsigned char)text.data[at - 1]];
        *words++ = word;
    }
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))

static bool can_use_avx2(void)
{
    if (vectors == UNDECIDED)
        scan_allow_vectors(!text_is(text_of(getenv("LAYUP_PORTABLE")), "1"));
    return vectors == ALLOWED && __builtin_cpu_supports("avx2");
}

WITH_AVX2 static inline uint64_t mark_32(const char *bytes, __m256i by_low, __m256i by_high)
{
    __m256i nibble = _mm256_set1_epi8(0x0f);
    __m256i loaded = _mm256_loadu_si256((const __m256i *)bytes);
    __m256i low = _mm256_and_si256(loaded, nibble);
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(loaded, 4), nibble);
    __m256i both =
        _mm256_and_si256(_mm256_shuffle_epi8(by_low, low), _mm256_shuffle_epi8(by_high, high));
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(both, _mm256_setzero_si256()));
}

/* Each wanted byte has a bit of its own in two tables, one for each half of a byte. A byte is
 * wanted if its halves have a bit in common. */
WITH_AVX2 static void mark_with_avx2(uint64_t *words, size_t count, const char *bytes,
                                     struct text wanted)
{
    unsigned char low[16] = {0};
    unsigned char high[16] = {0};
    for (size_t i = 0; i < wanted.size; i++) {
        unsigned char byte = (unsigned char)wanted.data[i];
        low[byte & 15] |= (unsigned char)(1U << i);
        high[byte >> 4] |= (unsigned char)(1U << i);
    }
    __m256i by_low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)low));
    __m256i by_high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)high));
    for (size_t i = 0; i < count; i++, bytes += WORD_BITS)
        words[i] = mark_32(bytes, by_low, by_high) | mark_32(bytes + 32, by_low, by_high) << 32;
}
#endif

void marks_find(struct marks *marks, struct text text, struct text wanted)
{
    size_t whole_words = text.size / WORD_BITS;
    ARRAY_RESERVE(&marks->words, whole_words + 2);
    uint64_t *words = marks->words.items;
    words[whole_words] = words[whole_words + 1] = 0;
    marks->size = text.size;
    wanted.size = MIN(wanted.size, MARKED_BYTES_LIMIT);

    size_t done = 0;
#ifdef __x86_64__
    if (can_use_avx2()) {
        mark_with_avx2(words, whole_words, text.data, wanted);
        done = whole_words;
    }
#endif
    mark_portably(words + done, text_after(text, done * WORD_BITS), wanted);
    words[whole_words] |= UINT64_C(1) << text.size % WORD_BITS;
}

void marks_free(struct marks *marks)
{
    free(marks->words.items);
    *marks = (struct marks){0};
}
