/* Streams of bits, least significant first, read and written a word at a time.
 *
 * A number is a size code of 5 bits, and apart from it a body. The code is the number's length in
 * bits and the body its bits below the leading 1; or the code is 31 and the body all 64 bits. For
 * the log-uniform times of real traces that is a tenth smaller than LEB128, has no branch to
 * mispredict, and lets a processor decode neighbouring numbers at once. */
#ifndef LAYUP_STORE_BITS_H
#define LAYUP_STORE_BITS_H
#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { CODE_BITS = 5, CODE_OF_LARGE = 31 };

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

/* Needs space for 8 bytes more than it writes. */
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

/* Writes a number's body, and returns its code. */
static inline uint64_t put_body(struct bit_writer *writer, uint64_t value)
{
    unsigned length = bit_length(value), kept = length - (length > 0);
    if (length < CODE_OF_LARGE) {
        put_bits(writer, value & ((1U << kept) - 1), kept);
        return length;
    }
    put_bits(writer, value & UINT32_MAX, 32);
    put_bits(writer, value >> 32, 32);
    return CODE_OF_LARGE;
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

/* The code is the lowest bits of `codes`. */
static inline uint64_t take_body(struct bit_reader *reader, uint64_t codes)
{
    unsigned code = codes % (1U << CODE_BITS);
    if (code == CODE_OF_LARGE) {
        uint64_t low = take_bits(reader, 32);
        return low | take_bits(reader, 32) << 32;
    }
    return (UINT64_C(1) << code >> 1) | take_bits(reader, code - (code > 0));
}
#endif
