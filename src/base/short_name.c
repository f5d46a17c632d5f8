#include "layup/base/short_name.h"

#include "layup/base/buffer.h"

#include <stdio.h>

enum { READ_LIMIT = 2048, SHORTEST_PART = 6, LONGEST_WORD = 12 };

struct label_use {
    uint32_t name;    /* that has the label */
    uint32_t repeats; /* how many numbers have been tried after it */
};

static bool is_word_byte(char c)
{
    return is_digit(c) || c == '_' || (c & 0x80) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* The longest start that fits. */
static struct text head_of(struct text text, int width)
{
    struct text head = {text.data, 0};
    for (struct text rest = text; rest.size;) {
        const char *from = rest.data;
        size_t before = rest.size;
        text_next_character(&rest);
        width -= text_columns((struct text){from, before - rest.size});
        if (width < 0)
            break;
        head.size = text.size - rest.size;
    }
    return head;
}

static struct text tail_of(struct text text, int width)
{
    size_t from = text.size;
    for (size_t at = text.size; at-- > 0 && text.size - at < READ_LIMIT;) {
        if ((text.data[at] & 0xc0) == 0x80)
            continue;
        width -= text_columns((struct text){text.data + at, from - at});
        if (width < 0)
            break;
        from = at;
    }
    return text_after(text, from);
}

static bool fits(struct text text, int width)
{
    return head_of(text, width).size == text.size;
}

/* Like names mostly differ at their ends, or else soon after their starts. */
static void add_cut(struct text text, int width, struct buffer *out)
{
    if (fits(text, width)) {
        buffer_add_text(out, text);
    } else if (width > 0) {
        int tail = (width - 1) / 2;
        buffer_add_text(out, head_of(text, width - 1 - tail));
        buffer_add_string(out, "…");
        buffer_add_text(out, tail_of(text, tail));
    }
}

/* Without the return type and the parameters. */
static struct text function_of(struct text name)
{
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; at < name.size; at++) {
        char c = name.data[at];
        bool follows_name = at > 0 && (is_word_byte(name.data[at - 1]) || name.data[at - 1] == '>');
        if (c == '(' && depth == 0 && follows_name)
            return (struct text){name.data + start, at - start};
        depth += (c == '<' || c == '(') - (depth > 0 && (c == '>' || c == ')'));
        if (c == ' ' && depth == 0 && !memchr(name.data, ':', at) && !memchr(name.data, '<', at))
            start = at + 1;
    }
    return text_starts(name, "void ") ? text_after(name, strlen("void ")) : name;
}

static void add_unqualified(struct text name, struct buffer *out)
{
    static const char anonymous[] = "(anonymous namespace)::";
    while (name.size) {
        size_t size = 0;
        while (size < name.size && is_word_byte(name.data[size]))
            size++;
        if (text_starts(name, anonymous)) {
            size = strlen(anonymous);
        } else if (size && text_starts(text_after(name, size), "::")) {
            size += 2;
        } else {
            size = MAX(size, 1);
            if (name.data[0] != ' ' || (out->size && is_word_byte(out->data[out->size - 1])))
                buffer_add(out, name.data, size);
        }
        name = text_after(name, size);
    }
}

/* The longest word, since plain types and numbers are short, and functors are not. */
static struct text telling_word(struct text arguments)
{
    struct text best = TEXT("");
    for (size_t at = 0, size = 0; at < arguments.size; at++) {
        size = is_word_byte(arguments.data[at]) ? size + 1 : 0;
        if (size > best.size)
            best = (struct text){arguments.data + at + 1 - size, size};
    }
    return best;
}

static void add_instance(struct text name, int width, struct buffer *out)
{
    struct text arguments = name, base = text_split(&arguments, '<');
    struct text word = telling_word(arguments);
    if (fits(name, width) || word.size < SHORTEST_PART || !text_ends(name, ">")) {
        add_cut(name, width, out);
    } else if (width < 2 * SHORTEST_PART + 2) {
        add_cut(word, width, out);
    } else {
        int space_left = width - 2;
        int for_word =
            MIN(text_columns(word), MAX(space_left * 2 / 3, space_left - text_columns(base)));
        add_cut(base, space_left - for_word, out);
        buffer_add_byte(out, '<');
        add_cut(word, for_word, out);
        buffer_add_byte(out, '>');
    }
}

/* Not "tile(1, 2)" or "solve(fine)", whose brackets hold what tells them apart. */
static bool is_cpp(struct text name)
{
    const char *parameters = text_find(name, "(");
    return text_find(name, "::") || text_starts(name, "void ") ||
           (parameters && text_ends(name, ")") && strpbrk(parameters, "*&"));
}

/* A library's, such as "MPI_". */
static size_t prefix_size(const char *name)
{
    enum { LONGEST_PREFIX = 5 };
    size_t size = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return size >= 3 && size <= LONGEST_PREFIX && name[size] == '_' && name[size + 1] > '9'
               ? size + 1
               : 0;
}

static void add_short(const char *name, int width, struct buffer *out)
{
    struct text text = {name, strnlen(name, READ_LIMIT)};
    if (fits(text, width) || !is_cpp(text)) {
        add_cut(text_of(name + (fits(text, width) ? 0 : prefix_size(name))), width, out);
        return;
    }
    if (function_of(text).size)
        text = function_of(text);
    struct buffer bare = {0};
    if (!fits(text, width))
        add_unqualified(text, &bare);
    add_instance(bare.size ? buffer_text(&bare) : text, width, out);
    buffer_free(&bare);
}

/* The name's start, and the word at which it first differs from the other name. */
static void add_difference(struct text name, const char *other, int width, struct buffer *out)
{
    size_t differs = 0;
    while (differs < name.size && name.data[differs] == other[differs])
        differs++;
    size_t from = differs, reach = MIN(LONGEST_WORD, (size_t)width / 4);
    while (from > 0 && differs - from < reach && is_word_byte(name.data[from - 1]))
        from--;
    while (from > 0 && (name.data[from] & 0xc0) == 0x80)
        from--;
    struct text head = head_of(name, width / 3), rest = text_after(name, from);
    if (from <= head.size) {
        rest = name;
    } else {
        buffer_printf(out, "%.*s…", TEXT_ARGS(head));
        width -= text_columns(head) + 1;
    }
    if (fits(rest, width))
        buffer_add_text(out, out->size ? tail_of(text_after(name, head.size), width) : rest);
    else
        buffer_printf(out, "%.*s…", TEXT_ARGS(head_of(rest, width - 1)));
}

/* Assigns the label to the name, unless it stands for another one. Returns its id, or NO_ID. */
static uint32_t claim(struct short_names *set, const struct buffer *label, uint32_t name)
{
    const char *text = buffer_string(label);
    uint32_t id = names_find(&set->labels, text_of(text));
    if (id != NO_ID)
        return set->uses.items[id].name == name ? id : NO_ID;
    if (set->is_name && !text_is(set->names.texts.items[name], text) &&
        set->is_name(set->context, text))
        return NO_ID;
    ARRAY_RESERVE(&set->uses, set->uses.count + 1);
    id = names_add(&set->labels, text_of(text));
    set->uses.items[set->uses.count++] = (struct label_use){name, 0};
    return id;
}

/* `taken` is the label that the name could not have, or NO_ID if that is a whole name. */
static uint32_t claim_other(struct short_names *set, uint32_t name, int width, uint32_t taken,
                            struct buffer *label)
{
    struct text whole = set->names.texts.items[name];
    uint32_t id = NO_ID, repeats = taken == NO_ID ? 0 : set->uses.items[taken].repeats;
    if (width >= SHORTEST_PART) {
        buffer_clear(label);
        if (taken == NO_ID)
            add_cut(whole, width, label);
        else
            add_difference(whole, set->names.texts.items[set->uses.items[taken].name].data, width,
                           label);
        id = claim(set, label, name);
    }
    while (id == NO_ID) {
        char number[16];
        int size = snprintf(number, sizeof number, "#%u", ++repeats + 1);
        if (size > width)
            break;
        buffer_clear(label);
        add_short(whole.data, width - size, label);
        buffer_add_string(label, number);
        id = claim(set, label, name);
    }
    if (taken != NO_ID)
        set->uses.items[taken].repeats = repeats;
    return id;
}

const char *short_name(struct short_names *set, const char *name, int width)
{
    if (width <= 0 || !*name)
        return "";
    uint32_t whole = names_add(&set->names, text_of(name));
    uint64_t key = (uint64_t)whole << 32 | (uint32_t)width;
    uint32_t id = map_get(&set->label_of, key);
    if (id == NO_ID) {
        struct buffer label = {0};
        add_short(name, width, &label);
        id = claim(set, &label, whole);
        if (id == NO_ID)
            id = claim_other(set, whole, width, names_find(&set->labels, buffer_text(&label)),
                             &label);
        buffer_free(&label);
        if (id != NO_ID)
            map_put(&set->label_of, key, id);
    }
    return id == NO_ID ? "" : set->labels.texts.items[id].data;
}

void short_names_free(struct short_names *set)
{
    names_free(&set->names);
    names_free(&set->labels);
    free(set->uses.items);
    map_free(&set->label_of);
    *set = (struct short_names){0};
}
