/* An event's debug annotations become its attributes. */
#include "layup/trace/attributes.h"
#include "reader.h"

#include <inttypes.h>
#include <stdio.h>

enum { NAME_ID = 1, AS_BOOL, AS_UNSIGNED, AS_SIGNED, AS_DOUBLE, AS_TEXT, AS_POINTER };
enum { AS_JSON = 9, NAME, MEMBER, ELEMENT, AS_TEXT_ID = 17 };
enum { NESTING_LIMIT = 16 };

static void add_named(const struct reader *reader, struct text argument, struct buffer *attributes,
                      int depth);

/* Each part is made as a member by itself. An element then loses its name, which is empty. */
static void add_parts(const struct reader *reader, struct text argument, uint32_t part,
                      struct buffer *attributes, int depth)
{
    struct buffer member = {0};
    bool is_first = true;
    for (struct protobuf field = protobuf_of(argument); protobuf_next(&field);) {
        buffer_clear(&member);
        if (field.number == part && depth < NESTING_LIMIT && attributes->size <= ATTRIBUTES_LIMIT)
            add_named(reader, field.bytes, &member, depth + 1);
        if (!member.size || (part == ELEMENT && !text_starts(buffer_text(&member), "\"\":")))
            continue;
        buffer_add_string(attributes, is_first ? "" : ",");
        buffer_add_text(attributes,
                        text_after(buffer_text(&member), part == ELEMENT ? strlen("\"\":") : 0));
        is_first = false;
    }
    buffer_add_byte(attributes, part == ELEMENT ? ']' : '}');
    buffer_free(&member);
}

static struct text interned(const struct reader *reader, enum interned table, uint64_t id)
{
    return string_at(reader, sequence_string(reader->sequence, table, id));
}

static void add_named(const struct reader *reader, struct text argument, struct buffer *attributes,
                      int depth)
{
    struct text name = TEXT("");
    struct protobuf value = {0};
    char pointer[24];
    for (struct protobuf field = protobuf_of(argument); protobuf_next(&field);) {
        if (field.number == NAME_ID)
            name = interned(reader, INTERNED_ARGUMENT_NAME, field.value);
        else if (field.number == NAME)
            name = field.bytes;
        else
            value = field;
    }
    switch (value.number) {
    case AS_BOOL:
        attributes_add_json(attributes, name, text_of(value.value ? "true" : "false"));
        break;
    case AS_UNSIGNED:
        attributes_add_unsigned(attributes, name, value.value);
        break;
    case AS_SIGNED:
        attributes_add_integer(attributes, name, (int64_t)value.value);
        break;
    case AS_DOUBLE:
        attributes_add_real(attributes, name, protobuf_double(&value));
        break;
    case AS_TEXT:
    case AS_JSON:
        attributes_add_text(attributes, name, value.bytes);
        break;
    case AS_TEXT_ID:
        attributes_add_text(attributes, name,
                            interned(reader, INTERNED_ARGUMENT_TEXT, value.value));
        break;
    case AS_POINTER:
        snprintf(pointer, sizeof pointer, "0x%" PRIx64, value.value);
        attributes_add_text(attributes, name, text_of(pointer));
        break;
    case MEMBER:
    case ELEMENT:
        attributes_add_json(attributes, name, value.number == ELEMENT ? TEXT("[") : TEXT("{"));
        add_parts(reader, argument, value.number, attributes, depth);
        break;
    default:
        break;
    }
}

void add_argument(const struct reader *reader, struct text argument, struct buffer *attributes)
{
    if (attributes->size <= ATTRIBUTES_LIMIT) /* a few bytes may refer to a long text */
        add_named(reader, argument, attributes, 0);
}
