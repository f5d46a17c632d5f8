#include "json.h"

enum { TRACKED_DEPTH = 64 }; /* how many open brackets are checked against those that close */

static const bool ends_word[256] = {
    ['\0'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true, [' '] = true, ['"'] = true,
    [','] = true,  ['['] = true,  [']'] = true,  ['{'] = true,  ['}'] = true,
};

void json_start(struct json *json, struct text padded)
{
    json->data = padded.data;
    json->size = padded.size;
    json->at = 0;
    json->refuses_depth = false;
    marks_find(&json->quotes, padded, TEXT("\""));
    marks_find(&json->braces, padded, TEXT("{}\\"));
}

void json_free(struct json *json)
{
    marks_free(&json->quotes);
    marks_free(&json->braces);
}

static char skip_blanks(struct json *json)
{
    while (json_is_blank(json->data[json->at]))
        json->at++;
    return json->data[json->at];
}

static bool take_string(struct json *json, struct span *string)
{
    size_t from = json->at + 1;
    json->at = json_string_end(json, from);
    if (json_ran_out(json))
        return false;
    *string = span_between(from, json->at++);
    return true;
}

bool json_may_follow_string(char next)
{
    return next == ':' || ends_word[(unsigned char)next];
}

bool json_begins_record(struct text padded, size_t at)
{
    size_t next = at + 1;
    while (json_is_blank(padded.data[next]))
        next++;
    if (padded.data[next] != '"' || ends_word[(unsigned char)padded.data[next + 1]])
        return false;

    for (; at > 0; at--) {
        char before = padded.data[at - 1];
        if (before == '\n' || before == '}')
            return true;
        if (before != ',' && !json_is_blank(before))
            return false;
    }
    return false;
}

/* The quick way past the usual `args`: an object with no other inside it ends at the first brace
 * that follows an even number of quotes. Anything doubtful is left to skip_nested(). */
static bool skip_flat_object(struct json *json)
{
    bool in_string = false;
    for (size_t from = json->at + 1; from < json->size;) {
        size_t at = marks_next(&json->braces, from);
        in_string ^= marks_are_odd(&json->quotes, from, at);
        char mark = json->data[at];
        if (!in_string && mark == '}') {
            json->at = at + 1;
            return true;
        }
        if (!in_string ||
            (mark == '{' && json_begins_record((struct text){json->data, json->size}, at)))
            return false;
        from = at + (mark == '\\' ? 2 : 1);
    }
    return false;
}

/* The brackets that are open, with a bit for each of the innermost. */
struct nesting {
    size_t depth;
    uint64_t is_list, is_known;
};

/* `before` is the last byte that was not blank. Within an object, another can only follow a colon:
 * that tells an event that was broken off from one that goes on. */
static bool open_bracket(struct nesting *nesting, char bracket, char before)
{
    bool in_object = nesting->is_known & ~nesting->is_list & 1;
    nesting->depth++;
    nesting->is_list = nesting->is_list << 1 | (bracket == '[');
    nesting->is_known = nesting->is_known << 1 | 1;
    return !in_object || bracket == '[' || before == ':';
}

static bool close_bracket(struct nesting *nesting, char bracket)
{
    if (nesting->is_known & 1 && (nesting->is_list & 1) != (bracket == ']'))
        return false;
    nesting->depth--;
    nesting->is_list >>= 1;
    nesting->is_known >>= 1;
    return true;
}

static bool skip_nested(struct json *json)
{
    struct nesting nesting = {0};
    char before = '\0';
    while (!json_ran_out(json)) {
        char c = json->data[json->at];
        if (c == '"') {
            struct span string;
            if (!take_string(json, &string) || !json_may_follow_string(json->data[json->at]))
                break;
            before = '"';
            continue;
        }
        if ((c == '{' || c == '[') && (!open_bracket(&nesting, c, before) ||
                                       (json->refuses_depth && nesting.depth > TRACKED_DEPTH)))
            break;
        if ((c == '}' || c == ']') && !close_bracket(&nesting, c))
            break;
        json->at++;
        if (nesting.depth == 0)
            return true;
        if (!json_is_blank(c))
            before = c;
    }
    json->refuses_depth |= nesting.depth > TRACKED_DEPTH;
    return false;
}

static void skip_word(struct json *json)
{
    while (!ends_word[(unsigned char)json->data[json->at]])
        json->at++;
}

bool json_value(struct json *json, struct span *value)
{
    size_t from = json->at;
    char first = json->data[from];
    if (first == '"')
        return take_string(json, value);
    if (first == '{' || first == '[') {
        if (!(first == '{' && skip_flat_object(json)) && !skip_nested(json))
            return false;
    } else {
        skip_word(json);
        /* A digit cannot begin the next key, so this is a decimal comma. */
        while (json->at > from && json->data[json->at] == ',' &&
               is_digit(json->data[json->at - 1]) && is_digit(json->data[json->at + 1])) {
            json->at++;
            skip_word(json);
        }
        if (json->at == from || json_ran_out(json))
            return false;
    }
    *value = span_between(from, json->at);
    return true;
}

bool json_key(struct json *json, struct span *key)
{
    if (json->data[json->at] != '"' || !take_string(json, key) || skip_blanks(json) != ':')
        return false;
    json->at++;
    skip_blanks(json);
    return !json_ran_out(json);
}

enum json_step json_member(struct json *json, struct span *key, struct span *value)
{
    if (json_skip_separators(json) == '}') {
        json->at++;
        return JSON_END;
    }
    if (!json_key(json, key) || !json_value(json, value))
        return JSON_FAILED;
    char next = skip_blanks(json);
    return next == ',' || next == '}' ? JSON_MEMBER : JSON_FAILED;
}

bool json_enter(const struct json *json, struct span object, struct json *inside)
{
    *inside = *json;
    inside->at = object.at + 1;
    inside->refuses_depth = false;
    return json_is_object(json, object);
}

struct span json_find(const struct json *json, struct span object, const char *key)
{
    struct json inside;
    struct text wanted = text_of(key);
    struct span name;
    struct span value;
    if (json_enter(json, object, &inside))
        while (json_member(&inside, &name, &value) == JSON_MEMBER)
            if (text_equal(json_text(json, name), wanted))
                return value;
    return (struct span){0};
}
