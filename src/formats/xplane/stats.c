/* An event's stats become attributes, under the names that the GPU reports know. */
#include "plane.h"

#include "layup/trace/attributes.h"

enum { KIND = 1, AS_DOUBLE, AS_UNSIGNED, AS_SIGNED, AS_TEXT, AS_BYTES, AS_REFERENCE };

static const struct stat_kind *stat_kind(const struct plane *plane, uint64_t id)
{
    uint32_t place = map_get(&plane->stat_places, id);
    return place == NO_ID ? NULL : &plane->stat_kinds.items[place];
}

static bool holds_only(struct text text, const char *allowed)
{
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]) && (!text.data[i] || !strchr(allowed, text.data[i])))
            return false;
    return text.size > 0;
}

static struct text usual_name(struct text key)
{
    static const char *const names[][2] = {
        {"regs", "registers per thread"},
        {"static_shared", "static shared memory"},
        {"dynamic_shared", "dynamic shared memory"},
        {"occ_pct", "theoretical occupancy %"},
        {"kind_src", "source"},
        {"kind_dst", "destination"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(key, names[i][0]))
            return text_of(names[i][1]);
    return key;
}

/* "regs:16 grid:8,1,1 block:128,1,1", or "kind_src:pinned kind_dst:device size:4096" */
static void add_details(struct stats *stats, struct text details, struct buffer *attributes)
{
    while (details.size) {
        struct text value = text_split(&details, ' '), key = text_split(&value, ':');
        int64_t number = 0;
        bool is_number = holds_only(value, "") && parse_integer(value, &number);
        if (text_is(key, "size") || text_is(key, "num_bytes")) {
            if (number > 0) /* ROCm writes 0 where it does not know */
                detail_set(&stats->detail, FIELD_BYTES, number);
        } else if (is_number) {
            attributes_add_integer(attributes, usual_name(key), number);
        } else if (holds_only(value, ",")) {
            attributes_add_json(attributes, key, TEXT("["));
            buffer_add_text(attributes, value);
            buffer_add_byte(attributes, ']');
        } else if (holds_only(value, ".")) {
            attributes_add_json(attributes, usual_name(key), value);
        } else if (value.size) {
            attributes_add_text(attributes, usual_name(key), value);
        }
    }
}

/* A loop or a call only encloses the instructions that do the work. */
static enum xla_category category_of_instruction(struct text name)
{
    static const char *const collectives[] = {"all-reduce",     "all-gather",  "all-to-all",
                                              "reduce-scatter", "collective-", "ragged-all-to"};
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (text_starts(name, collectives[i]))
            return text_is(name, collectives[i]) ? XLA_COLLECTIVE : XLA_TRANSFER;
    if (text_is(name, "copy-start") || text_is(name, "copy-done"))
        return XLA_COPY;
    bool encloses = text_is(name, "while") || text_is(name, "conditional") || text_is(name, "call");
    return encloses ? XLA_NO_WORK : XLA_KERNEL;
}

/* Returns whether the stat is still to become an attribute. */
static bool take_meaning(struct stats *stats, enum stat_role role, uint64_t number,
                         struct text text, struct buffer *attributes)
{
    stats->roles |= 1U << role;
    switch (role) {
    case STAT_PRIVATE:
        return false;
    case STAT_CORRELATION:
        detail_set(&stats->detail, FIELD_CORRELATION, (int64_t)number);
        return false;
    case STAT_KERNEL:
    case STAT_COPY:
    case STAT_FILL:
        stats->category = role == STAT_KERNEL ? XLA_KERNEL
                          : role == STAT_COPY ? XLA_COPY
                                              : XLA_FILL;
        add_details(stats, text, attributes);
        return false;
    case STAT_ALLOCATION:
        stats->category = XLA_NO_WORK;
        return true;
    case STAT_HLO_CATEGORY:
        stats->category = category_of_instruction(text);
        return true;
    case STAT_BYTES_ALLOCATED:
        stats->bytes_allocated = number;
        return true;
    case STAT_ALLOCATOR:
        stats->allocator = text;
        stats->allocator_number = number;
        return true;
    case STAT_HANDOVER_TYPE:
        stats->handover_type = number;
        return false;
    case STAT_HANDS_OVER:
    case STAT_TAKES_OVER:
        stats->handover = number;
        return false;
    default:
        return true;
    }
}

void stats_add(struct stats *stats, const struct plane *plane, struct text stat,
               struct buffer *attributes)
{
    uint64_t id = 0;
    struct protobuf value = {0};
    for (struct protobuf field = protobuf_of(stat); protobuf_next(&field);) {
        if (field.number == KIND)
            id = field.value;
        else
            value = field;
    }
    const struct stat_kind *kind = stat_kind(plane, id);
    const struct stat_kind *named =
        value.number == AS_REFERENCE ? stat_kind(plane, value.value) : NULL;
    struct text text = named ? named->name : value.number == AS_TEXT ? value.bytes : TEXT("");
    if (!kind || !take_meaning(stats, kind->role, value.value, text, attributes))
        return;
    if (value.number == AS_DOUBLE)
        attributes_add_real(attributes, kind->name, protobuf_double(&value));
    else if (value.number == AS_UNSIGNED)
        attributes_add_unsigned(attributes, kind->name, value.value);
    else if (value.number == AS_SIGNED)
        attributes_add_integer(attributes, kind->name, (int64_t)value.value);
    else if (text.size)
        attributes_add_text(attributes, kind->name, text);
}
