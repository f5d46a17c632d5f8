/* Borrowed runs of bytes. They need not be UTF-8 or end in a NUL. Letter case is ASCII's. */
#ifndef LAYUP_BASE_TEXT_H
#define LAYUP_BASE_TEXT_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct text {
    const char *data;
    size_t size;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})
#define TEXT_ARGS(text) (int)(text).size, ((text).data ? (text).data : "") /* for "%.*s" */

static inline struct text text_of(const char *string) /* NULL is empty */
{
    return (struct text){string ? string : "", string ? strlen(string) : 0};
}

static inline bool text_equal(struct text a, struct text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline struct text text_after(struct text text, size_t skipped)
{
    return skipped < text.size ? (struct text){text.data + skipped, text.size - skipped} : TEXT("");
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool text_is_any_case(struct text text, const char *string);
bool text_starts(struct text text, const char *prefix);
bool text_starts_any_case(struct text text, const char *prefix);
bool text_ends(struct text text, const char *suffix);
const char *text_find(struct text text, const char *needle); /* NULL if absent */
struct text text_trim(struct text text);                     /* blanks, tabs, CR, LF, FF */

/* Takes what precedes the next separator off `rest`, or all of it if there is none. */
struct text text_split(struct text *rest, char separator);

/* Whether a shell's pattern matches the whole name. It cannot fail. */
bool glob_matches(const char *pattern, const char *name, bool in_any_case);

/* Natural order: runs of digits compare as numbers, so "0:9" precedes "0:10". A total order. */
int natural_compare(const char *a, const char *b);

/* Well mixed, the same on every machine, and part of the store's format. */
uint64_t text_hash(struct text text, uint64_t seed);
uint64_t hash_number(uint64_t number, uint64_t seed);

/* Takes one character off a text that is not empty. A byte that is not UTF-8 is read as
 * Windows-1252, so every input has a meaning. */
uint32_t text_next_character(struct text *rest);
bool text_is_utf8(struct text text);

/* Whether a terminal could act on the character: C0, DEL, C1, and marks of direction. */
bool is_control_character(uint32_t character);
uint32_t text_next_safe_character(struct text *rest); /* a control character becomes a space */
bool text_is_printable(struct text text);             /* UTF-8 without any */

/* Terminal columns by the locale's wcwidth(), with 1 for what that cannot measure. */
int character_columns(uint32_t character);
int text_columns(struct text text); /* counts no further than COLUMN_COUNT_LIMIT */
enum { COLUMN_COUNT_LIMIT = 4000 };
#endif
