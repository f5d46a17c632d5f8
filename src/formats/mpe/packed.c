#include "packed.h"

#include "layup/base/cursor.h"
#include "layup/trace/attributes.h"

#include <inttypes.h>
#include <stdio.h>

enum { VALUE_LIMIT = 256 }; /* in one packing; MPE's 32 bytes hold 16 at most */

struct packed_value {
    const char *name;
    char type;
};

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static struct text without_punctuation(struct text text)
{
    static const char punctuation[] = " \t\r\n,;:=()[]";
    while (text.size && is_one_of(text.data[0], punctuation))
        text = text_after(text, 1);
    while (text.size && is_one_of(text.data[text.size - 1], punctuation))
        text.size--;
    return text;
}

void packing_add(struct packings *all, struct packing *packing, struct text before, char type)
{
    if (packing->count == VALUE_LIMIT)
        return;
    if (packing->count == 0)
        packing->first = all->values.count;
    struct text name = without_punctuation(before);
    bool needs_number = name.size == 0;
    for (size_t i = 0; i < packing->count; i++)
        needs_number |= text_is(name, all->values.items[packing->first + i].name);

    name = name.size ? name : TEXT("value");
    const char *kept =
        needs_number ? arena_printf(&all->names, "%.*s %zu", TEXT_ARGS(name), packing->count + 1)
                     : arena_copy(&all->names, name);
    ARRAY_PUSH(&all->values, (struct packed_value){kept, type});
    packing->count++;
}

struct packing packing_of_format(struct packings *all, struct text format)
{
    struct packing packing = {0};
    size_t from = 0;
    for (size_t at = 0; at + 1 < format.size; at++) {
        char type = format.data[at + 1];
        if (format.data[at] != '%' || !is_one_of(type, "hdlxXeEs"))
            continue;
        packing_add(all, &packing, (struct text){format.data + from, at - from}, type);
        from = at + 2;
    }
    return packing;
}

/* An unknown type hides where the later values lie, so it fails the cursor. */
static struct cursor take_value(struct cursor *rest, char type)
{
    uint64_t size = UINT64_MAX;
    if (type == 'h')
        size = 2;
    else if (is_one_of(type, "dxe"))
        size = 4;
    else if (is_one_of(type, "lXE"))
        size = 8;
    else if (type == 's')
        size = cursor_u16(rest);
    return cursor_over(cursor_bytes(rest, size), BIG_END_FIRST);
}

static int64_t integer_in(struct cursor value, char type)
{
    if (type == 'h')
        return (int16_t)cursor_u16(&value);
    return type == 'd' ? cursor_i32(&value) : (int64_t)cursor_u64(&value);
}

/* The double with the fewest digits that is this float: 0.1, and not 0.10000000149011612. */
static double float_in(struct cursor value)
{
    uint32_t bits = cursor_u32(&value);
    float single;
    memcpy(&single, &bits, sizeof single);
    for (int digits = 6; digits <= 9; digits++) {
        char text[32];
        double shorter;
        snprintf(text, sizeof text, "%.*g", digits, (double)single);
        if (parse_real(text_of(text), &shorter) && (float)shorter == single)
            return shorter;
    }
    return (double)single;
}

static void add_member(struct buffer *members, struct text name, char type, struct cursor value)
{
    if (type == 's') {
        attributes_add_text(members, name, cursor_field(&value, cursor_left(&value)));
    } else if (type == 'x' || type == 'X') {
        char hex[24];
        snprintf(hex, sizeof hex, "0x%" PRIx64, cursor_unsigned(&value, cursor_left(&value)));
        attributes_add_text(members, name, text_of(hex));
    } else if (type == 'e' || type == 'E') {
        attributes_add_real(members, name, type == 'e' ? float_in(value) : cursor_f64(&value));
    } else {
        attributes_add_integer(members, name, integer_in(value, type));
    }
}

void packed_to_attributes(const struct packings *all, struct packing packing, struct text bytes,
                          struct buffer *members)
{
    struct cursor rest = cursor_over(bytes, BIG_END_FIRST);
    for (size_t i = 0; i < packing.count; i++) {
        const struct packed_value *about = &all->values.items[packing.first + i];
        struct cursor value = take_value(&rest, about->type);
        if (rest.failed)
            return;
        add_member(members, text_of(about->name), about->type, value);
    }
}

bool packed_integer(const struct packings *all, struct packing packing, struct text bytes,
                    const char *name, int64_t *integer)
{
    struct cursor rest = cursor_over(bytes, BIG_END_FIRST);
    for (size_t i = 0; i < packing.count; i++) {
        const struct packed_value *about = &all->values.items[packing.first + i];
        struct cursor value = take_value(&rest, about->type);
        if (!rest.failed && is_one_of(about->type, "hdl") && strcmp(about->name, name) == 0) {
            *integer = integer_in(value, about->type);
            return true;
        }
    }
    return false;
}

void packings_free(struct packings *all)
{
    free(all->values.items);
    arena_free(&all->names);
}
