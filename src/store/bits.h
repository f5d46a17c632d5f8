/* Streams of bits, least significant first, read and written a word at a time.
 *
 * A number is its length in 5 bits and then its bits below the leading 1, or 31 and then all 64.
 * For the log-uniform times of real traces that is a tenth smaller than LEB128, and has no branch
 * to mispredict. */
#ifndef LAYUP_STORE_BITS_H
#define LAYUP_STORE_BITS_H
#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { LENGTH_BITS = 5, LENGTH_ESCAPE = 31, NUMBER_BYTES_LIMIT = 9 };

static inline uint64_t load_word(const unsigned char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

static inline void store_word(unsigned char *at, uint64_t word)
{
    word = htole64(word);
    memcpy(at, &word, sizeof word);
}

static inline unsigned bit_length(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1) - (value == 0);
}

/* Needs room for 8 bytes more than it writes. */
struct bit_writer {
    unsigned char *at;
    uint64_t held;
    unsigned held_count;
};

static inline void put_bits(struct bit_writer *writer, uint64_t bits, unsigned count) /* up to 56 */
{
    writer->held |= bits << writer->held_count;
    writer->held_count += count;
    store_word(writer->at, writer->held);
    writer->at += writer->held_count / 8;
    writer->held >>= writer->held_count & ~7U;
    writer->held_count %= 8;
}

static inline void put_number(struct bit_writer *writer, uint64_t value)
{
    unsigned length = bit_length(value), kept = length - (length > 0);
    if (length < LENGTH_ESCAPE) {
        put_bits(writer, length | (value & ((1U << kept) - 1)) << LENGTH_BITS, LENGTH_BITS + kept);
        return;
    }
    put_bits(writer, LENGTH_ESCAPE | (value & UINT32_MAX) << LENGTH_BITS, LENGTH_BITS + 32);
    put_bits(writer, value >> 32, 32);
}

static inline unsigned char *bits_end(const struct bit_writer *writer)
{
    return writer->at + (writer->held_count > 0);
}

/* Loads 8 bytes wherever it stands, so check `position` against the size every few numbers. */
struct bit_reader {
    const unsigned char *bytes;
    uint64_t position;
};

static inline uint64_t take_bits(struct bit_reader *reader, unsigned count) /* up to 56 */
{
    uint64_t word = load_word(reader->bytes + reader->position / 8) >> reader->position % 8;
    reader->position += count;
    return word & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t take_number(struct bit_reader *reader)
{
    uint64_t word = load_word(reader->bytes + reader->position / 8) >> reader->position % 8;
    unsigned length = word % (1U << LENGTH_BITS);
    if (length == LENGTH_ESCAPE) {
        reader->position += LENGTH_BITS;
        uint64_t low = take_bits(reader, 32);
        return low | take_bits(reader, 32) << 32;
    }
    uint64_t leading = (UINT64_C(1) << length) >> 1;
    reader->position += LENGTH_BITS + length - (length > 0);
    return leading | (word >> LENGTH_BITS & (leading - (length > 0)));
}
#endif
