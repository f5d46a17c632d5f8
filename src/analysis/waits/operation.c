#include "operation.h"

#include "layup/trace/attributes.h"

#include <ctype.h>

enum operation operation_named(struct text name)
{
    static const struct {
        const char *part;
        enum operation operation;
    } parts[] = {
        {"reducescatter", OPERATION_REDUCE_SCATTER},
        {"allreduce", OPERATION_ALL_REDUCE},
        {"crossdevicereduce", OPERATION_ALL_REDUCE},
        {"allgather", OPERATION_ALL_GATHER},
        {"alltoall", OPERATION_ALL_TO_ALL},
        {"barrier", OPERATION_BARRIER},
        {"broadcast", OPERATION_BROADCAST},
        {"bcast", OPERATION_BROADCAST},
        {"send", OPERATION_SEND_RECEIVE},
        {"recv", OPERATION_SEND_RECEIVE},
        {"reduce", OPERATION_REDUCE},
        {"gather", OPERATION_GATHER},
        {"scatter", OPERATION_SCATTER},
    };
    char letters[128];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size + 1 < sizeof letters; i++)
        if (isalpha((unsigned char)name.data[i]))
            letters[size++] = (char)(name.data[i] | ('a' ^ 'A'));
    letters[size] = '\0';
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(letters, parts[i].part))
            return parts[i].operation;
    return OPERATION_UNKNOWN;
}

const char *operation_name(enum operation operation)
{
    static const char *const names[] = {
        "collective",   "all-reduce", "all-gather", "reduce-scatter", "all-to-all", "barrier",
        "send/receive", "broadcast",  "reduce",     "gather",         "scatter"};
    return names[operation];
}

double operation_size_factor(enum operation operation, double members)
{
    return operation == OPERATION_ALL_GATHER || operation >= OPERATION_GATHER ? members : 1;
}

double operation_bus_factor(enum operation operation, double members)
{
    switch (operation) {
    case OPERATION_UNKNOWN:
    case OPERATION_BARRIER:
        return 0;
    case OPERATION_SEND_RECEIVE:
    case OPERATION_BROADCAST:
    case OPERATION_REDUCE:
        return 1;
    default:
        return (operation == OPERATION_ALL_REDUCE ? 2 : 1) * (members - 1) / members;
    }
}

/* Of a type as c10 or C++ names it; 0 if it is not known. */
static int64_t element_size(struct text type)
{
    static const struct {
        const char *start;
        int64_t size;
    } types[] = {
        {"Float8", 1},        {"Float4", 1},      {"Float", 4},        {"BFloat16", 2},
        {"Half", 2},          {"Double", 8},      {"Long", 8},         {"Int", 4},
        {"Short", 2},         {"Byte", 1},        {"Char", 1},         {"Bool", 1},
        {"unsigned char", 1}, {"signed char", 1}, {"ComplexFloat", 8}, {"ComplexDouble", 16},
    };
    type = text_after(type, text_starts(type, "c10::") ? strlen("c10::") : 0);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_starts_any_case(type, types[i].start))
            return types[i].size;
    return 0;
}

static int64_t count_in(struct text attributes, const char *name)
{
    int64_t count = -1;
    parse_integer(attributes_find(attributes, name), &count);
    return MAX(count, -1);
}

/* Only gloo's ranges are left to tell it by their first input. */
static int64_t bytes_of_collective(struct text attributes)
{
    double count = (double)count_in(attributes, "In msg nelems");
    struct text type = attributes_find(attributes, "dtype"), shape, length;
    struct text shapes = attributes_find(attributes, "Input Dims");
    struct text types = attributes_find(attributes, "Input type");
    if (count < 0 && attributes_next_item(&shapes, &shape) && attributes_next_item(&types, &type))
        for (count = 1; attributes_next_item(&shape, &length);) {
            double factor = 0;
            parse_real(length, &factor);
            count *= factor;
        }
    double bytes = count * (double)element_size(type);
    return bytes > 0 && bytes < (double)TIME_LIMIT ? (int64_t)bytes : -1;
}

struct collective_facts collective_facts_of(struct text attributes)
{
    struct collective_facts facts = {.size = -1, .sequence = -1, .bytes = -1};
    if (!text_find(attributes, "Collective") && !text_find(attributes, "Group") &&
        !text_find(attributes, "Input Dims"))
        return facts;
    facts.operation = operation_named(attributes_find(attributes, "Collective name"));
    facts.group = attributes_find(attributes, "Process Group Name");
    if (!facts.group.size)
        facts.group = attributes_find(attributes, "Process Group ID");
    facts.ranks = attributes_find(attributes, "Process Group Ranks");
    facts.size = count_in(attributes, "Group size");
    facts.sequence = count_in(attributes, "Seq");
    facts.bytes = bytes_of_collective(attributes);
    return facts;
}
