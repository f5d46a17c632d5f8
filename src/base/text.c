#include "layup/base/text.h"

#include "layup/base/array.h"

#include <endian.h>
#include <fnmatch.h>
#include <locale.h>

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_starts_any_case(struct text text, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == text.size || lower(text.data[i]) != lower(prefix[i]))
            return false;
    return true;
}

bool text_is_any_case(struct text text, const char *string)
{
    return text.size == strlen(string) && text_starts_any_case(text, string);
}

bool text_starts(struct text text, const char *prefix)
{
    text.size = MIN(text.size, strlen(prefix));
    return text_is(text, prefix);
}

bool text_ends(struct text text, const char *suffix)
{
    size_t size = strlen(suffix);
    return size <= text.size && text_is(text_after(text, text.size - size), suffix);
}

const char *text_find(struct text text, const char *needle)
{
    return text.size ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\f';
}

struct text text_trim(struct text text)
{
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    while (text.size && is_blank(text.data[0]))
        text = text_after(text, 1);
    return text;
}

struct text text_split(struct text *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    struct text first = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = text_after(*rest, first.size + 1);
    return first;
}

bool glob_matches(const char *pattern, const char *name, bool in_any_case)
{
    int flags = in_any_case ? FNM_CASEFOLD : 0, code = fnmatch(pattern, name, flags);
    if (code == 0 || code == FNM_NOMATCH)
        return code == 0;
    /* To decode a long name takes memory, and to compare its bytes does not. */
    locale_t bytes = newlocale(LC_ALL_MASK, "C", NULL), earlier = uselocale(bytes);
    code = fnmatch(pattern, name, flags);
    uselocale(earlier);
    if (bytes)
        freelocale(bytes);
    return code == 0;
}

/* Takes a run of digits off a string, and returns the run without leading zeros. */
static struct text take_number(const char **string)
{
    const char *start = *string;
    while (*start == '0')
        start++;
    const char *end = start;
    while (is_digit(*end))
        end++;
    *string = end;
    return (struct text){start, (size_t)(end - start)};
}

int natural_compare(const char *a, const char *b)
{
    const char *x = a, *y = b;
    while (*x || *y) {
        if (is_digit(*x) && is_digit(*y)) {
            struct text m = take_number(&x), n = take_number(&y);
            int order = m.size != n.size ? COMPARE(m.size, n.size) : memcmp(m.data, n.data, m.size);
            if (order)
                return order;
        } else if (*x != *y) {
            return COMPARE((unsigned char)*x, (unsigned char)*y);
        } else {
            x++;
            y++;
        }
    }
    return strcmp(a, b); /* they differ at most in leading zeros */
}

static uint64_t fold(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static uint64_t load_half_word(const char *bytes)
{
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return le32toh(half);
}

/* Odd constants with evenly mixed bits: the fractions of the golden ratio, pi and e. */
static const uint64_t MIXERS[] = {0x9e3779b97f4a7c15, 0x243f6a8885a308d3, 0xb7e151628aed2a6b};

uint64_t hash_number(uint64_t number, uint64_t seed)
{
    return fold(fold(seed ^ MIXERS[1], MIXERS[0]) ^ number, MIXERS[2]);
}

uint64_t text_hash(struct text text, uint64_t seed)
{
    const char *at = text.data;
    size_t left = text.size;
    uint64_t hash = seed ^ left * MIXERS[0];
    for (; left > 16; at += 16, left -= 16)
        hash = fold(load_word(at) ^ MIXERS[1], load_word(at + 8) ^ hash ^ MIXERS[2]);

    /* The last bytes are covered by two loads, which may overlap. */
    uint64_t first = 0, last = 0;
    if (left >= 8) {
        first = load_word(at);
        last = load_word(at + left - 8);
    } else if (left >= 4) {
        first = load_half_word(at);
        last = load_half_word(at + left - 4);
    } else if (left > 0) {
        first = (uint64_t)(unsigned char)at[0] << 8 | (unsigned char)at[left / 2];
        last = (unsigned char)at[left - 1];
    }
    return fold(fold(first ^ MIXERS[1], last ^ hash ^ MIXERS[2]), MIXERS[0]);
}

/* The size of the UTF-8 sequence that starts the text, or 0 if there is none. */
static size_t decode_utf8(struct text text, uint32_t *character)
{
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)text.data[0];
    *character = first;
    if (first < 0x80)
        return 1;
    size_t size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc2 || first > 0xf4 || size > text.size)
        return 0;

    uint32_t value = first & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        unsigned char next = (unsigned char)text.data[i];
        if ((next & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (next & 0x3fU);
    }
    if (value < least_of_size[size] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *character = value;
    return size;
}

uint32_t text_next_character(struct text *rest)
{
    assert(rest->size > 0);
    static const uint16_t windows_1252_from_0x80[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
    };
    uint32_t character;
    size_t size = decode_utf8(*rest, &character);
    if (size == 0 && character >= 0x80 && character < 0xa0)
        character = windows_1252_from_0x80[character - 0x80];
    *rest = text_after(*rest, MAX(size, 1));
    return character;
}

bool text_is_utf8(struct text text)
{
    while (text.size) {
        uint32_t character;
        size_t size = decode_utf8(text, &character);
        if (size == 0)
            return false;
        text = text_after(text, size);
    }
    return true;
}

bool is_control_character(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x061c ||
           character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

uint32_t text_next_safe_character(struct text *rest)
{
    uint32_t character = text_next_character(rest);
    return is_control_character(character) ? ' ' : character;
}

bool text_is_printable(struct text text)
{
    while (text.size) {
        uint32_t character;
        size_t size = decode_utf8(text, &character);
        if (size == 0 || is_control_character(character))
            return false;
        text = text_after(text, size);
    }
    return true;
}
