/* A tolerant JSON tokenizer over one block. It takes stray commas, any bytes in strings and bare
 * words as values. It finds where values lie, and converts nothing. */
#ifndef LAYUP_FORMATS_CHROME_JSON_H
#define LAYUP_FORMATS_CHROME_JSON_H
#include "layup/base/scan.h"

/* A value's place in the block: a string without its quotes, a list or object with its brackets.
 * Zeroed, there is no value. */
struct span {
    uint32_t at, size;
};

struct json {
    const char *data; /* followed by BLOCK_PADDING zeros */
    size_t size;
    size_t at; /* after a failure, where the text went wrong or ran out */
    struct marks quotes;
    struct marks braces; /* and backslashes */
    bool refuses_depth;  /* set by damage deep in a value, which it would be slow to meet again */
};

void json_start(struct json *json, struct text padded);
void json_free(struct json *json);

/* Each of these reads a part of an object's member at `json->at`, and moves it on. */
bool json_value(struct json *json, struct span *value);
bool json_key(struct json *json, struct span *key); /* up to the first byte of its value */

/* Within an object, after its `{` or a value. JSON_END has taken the closing brace. */
enum json_step { JSON_MEMBER, JSON_END, JSON_FAILED };
enum json_step json_member(struct json *json, struct span *key, struct span *value);

/* For a value that json_value() has passed. They return false or nothing if it is no object.
 * `inside` is ready for json_member(), and borrows from `json`. */
bool json_enter(const struct json *json, struct span object, struct json *inside);
struct span json_find(const struct json *json, struct span object, const char *key);

/* Any other byte just after a closing quote means that the quotes are out of step. */
bool json_may_follow_string(char next);

/* Whether the `{` at `at` stands where one record of a list would follow another. */
bool json_begins_record(struct text padded, size_t at);

static inline bool json_ran_out(const struct json *json)
{
    return json->at >= json->size;
}

static inline struct text json_text(const struct json *json, struct span span)
{
    return (struct text){json->data + span.at, span.size};
}

static inline bool json_is_object(const struct json *json, struct span span)
{
    return span.size && json->data[span.at] == '{' && json->data[span.at - 1] != '"';
}

static inline struct span span_between(size_t from, size_t to)
{
    return (struct span){(uint32_t)from, (uint32_t)(to - from)};
}

static inline bool json_is_blank(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* Passes blanks and commas, and returns the byte after them. */
static inline char json_skip_separators(struct json *json)
{
    size_t at = json->at;
    while (json->data[at] == ',' || json_is_blank(json->data[at]))
        at++;
    json->at = at;
    return json->data[at];
}

/* Whether an odd number of backslashes, from `from` on, stand just before `at`. */
static inline bool json_is_escaped(const struct json *json, size_t from, size_t at)
{
    size_t plain = at;
    while (plain > from && json->data[plain - 1] == '\\')
        plain--;
    return (at - plain) % 2;
}

/* The closing quote of the string that goes on at `from`, or the text's end. */
static inline size_t json_string_end(const struct json *json, size_t from)
{
    size_t end = marks_next(&json->quotes, from);
    while (json_is_escaped(json, from, end) && end < json->size)
        end = marks_next(&json->quotes, end + 1);
    return end;
}

/* The end of the run of digits, points, minus signs and slashes at `at`, eight bytes at a time. */
static inline size_t json_digits_end(const struct json *json, size_t at)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    for (;; at += 8) {
        uint64_t bytes = load_word(json->data + at);
        uint64_t others = ((bytes - each * '-') | (bytes + each * (0x7f - '9'))) & each * 0x80;
        if (others)
            return at + (unsigned)__builtin_ctzll(others) / 8;
    }
}
#endif
