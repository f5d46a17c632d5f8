#include "tables.h"

#include "formats/colour_names.h"
#include "formats/mpe/common.h"

#include <inttypes.h>
#include <stdio.h>

enum { FIELD_SIZE = 35, THREAD_ENTRY_SIZE = 18, DEFINITION_SIZE = 7, PIECE_KINDS = 4 };

struct cursor slog1_fetch(const struct slog1_tables *tables, uint64_t offset, void *into,
                          size_t size)
{
    bool is_inside = offset < input_size(tables->input);
    size_t got = is_inside ? input_read_at(tables->input, offset, into, size) : 0;
    return cursor_over((struct text){into, got}, BIG_END_FIRST);
}

static uint64_t thread_key(uint16_t node, uint32_t number)
{
    return (uint64_t)node << 32 | number;
}

static uint64_t type_key(uint16_t type, unsigned piece)
{
    return (uint64_t)type << 8 | piece;
}

/* Finds or adds a type. */
static struct slog1_type *type_at(struct slog1_tables *tables, uint64_t key)
{
    uint32_t index = map_get(&tables->type_indexes, key);
    if (index != NO_ID)
        return &tables->types.items[index];
    index = (uint32_t)tables->types.count;
    struct slog1_type blank = {.colour = NO_COLOUR, .state = NO_ID, .category = NO_ID};
    ARRAY_PUSH(&tables->types, blank);
    map_put(&tables->type_indexes, key, index);
    return &tables->types.items[index];
}

/* Each of these reads the entry at *offset and moves past it. False if there is no sound one. */
typedef bool entry_reader(struct slog1_tables *tables, uint64_t *offset);

static bool read_thread(struct slog1_tables *tables, uint64_t *offset)
{
    char bytes[THREAD_ENTRY_SIZE];
    struct cursor entry = slog1_fetch(tables, *offset, bytes, sizeof bytes);
    uint16_t node = cursor_u16(&entry);
    uint32_t number = cursor_u32(&entry);
    cursor_bytes(&entry, 8); /* the system's process and thread ids */
    int32_t rank = cursor_i32(&entry);
    if (entry.failed)
        return false;
    if (number != 0 || rank != node)
        tables->has_cpus = true;
    if (rank >= 0)
        map_put(&tables->ranks, thread_key(node, number), (uint32_t)rank);
    *offset += sizeof bytes;
    return true;
}

static bool read_definition(struct slog1_tables *tables, uint64_t *offset)
{
    char bytes[DEFINITION_SIZE];
    struct cursor entry = slog1_fetch(tables, *offset, bytes, sizeof bytes);
    uint16_t number = cursor_u16(&entry);
    uint8_t piece = cursor_u8(&entry);
    uint16_t associations = cursor_u16(&entry);
    cursor_u16(&entry); /* the number of arguments, which a record's size tells too */
    if (entry.failed || piece >= PIECE_KINDS)
        return false;
    struct slog1_type *type = type_at(tables, type_key(number, piece));
    type->associations = associations;
    *offset += sizeof bytes;
    return true;
}

static struct text next_field(struct cursor *cursor)
{
    struct text field = cursor_field(cursor, FIELD_SIZE - 1);
    cursor_u8(cursor);
    return field;
}

static bool next_number(struct cursor *cursor, int64_t limit, int64_t *number)
{
    return parse_integer(text_trim(next_field(cursor)), number) && !cursor->failed &&
           *number >= 0 && *number <= limit;
}

static bool read_argument_names(struct slog1_tables *tables, uint64_t *offset)
{
    char bytes[FIELD_SIZE];
    struct cursor field = slog1_fetch(tables, *offset, bytes, sizeof bytes);
    int64_t count;
    if (!next_number(&field, UINT16_MAX, &count))
        return false;
    for (*offset += FIELD_SIZE; count > 0; count--, *offset += FIELD_SIZE) {
        field = slog1_fetch(tables, *offset, bytes, sizeof bytes);
        struct text name = text_trim(next_field(&field));
        if (field.failed)
            return false;
        ARRAY_PUSH(&tables->argument_names, arena_copy(&tables->strings, name));
    }
    return true;
}

static bool read_profile_entry(struct slog1_tables *tables, uint64_t *offset)
{
    char bytes[6 * FIELD_SIZE];
    struct cursor entry = slog1_fetch(tables, *offset, bytes, sizeof bytes);
    int64_t number, piece, has_arguments;
    if (!next_number(&entry, UINT16_MAX, &number) || !next_number(&entry, PIECE_KINDS - 1, &piece))
        return false;
    struct text class_name = next_field(&entry);
    struct text name = next_field(&entry);
    struct text colour = next_field(&entry);
    if (!next_number(&entry, 1, &has_arguments))
        return false;

    size_t first_argument = tables->argument_names.count;
    *offset += sizeof bytes;
    if (has_arguments && !read_argument_names(tables, offset))
        return false;
    *offset += 1; /* a newline */

    struct slog1_type *type = type_at(tables, type_key((uint16_t)number, (unsigned)piece));
    type->name = arena_copy(&tables->strings, name);
    type->class_name = arena_copy(&tables->strings, class_name);
    type->colour = colour_named(colour);
    type->first_argument = first_argument;
    type->argument_count = tables->argument_names.count - first_argument;
    type->is_backward = strcasestr(type->name, "backward") != NULL;
    /* MPE has just these two classes. The others are UTE's, which cuts calls into pieces. */
    type->is_flat = !text_is(class_name, "state") && !text_is_any_case(class_name, "message");
    tables->has_cpus |= type->is_flat;
    return true;
}

static void read_table(struct slog1_tables *tables, uint64_t offset, entry_reader *read_entry,
                       const char *title)
{
    if (offset == 0)
        return;
    char bytes[4];
    struct cursor head = slog1_fetch(tables, offset, bytes, sizeof bytes);
    uint32_t left = cursor_u32(&head);
    if (!head.failed)
        offset += sizeof bytes;
    while (left > 0 && !sink_stopped(tables->sink) && read_entry(tables, &offset))
        left--;
    if (head.failed || left > 0)
        sink_warn(tables->sink, AT_BYTE, offset, "the %s is cut short or damaged", title);
}

void slog1_tables_read(struct slog1_tables *tables, const struct slog1_sections *sections)
{
    read_table(tables, sections->threads, read_thread, "table of threads");
    read_table(tables, sections->profile, read_profile_entry, "table of state names");
    read_table(tables, sections->definitions, read_definition, "table of record layouts");
}

void slog1_tables_free(struct slog1_tables *tables)
{
    free(tables->types.items);
    free(tables->argument_names.items);
    map_free(&tables->type_indexes);
    map_free(&tables->ranks);
    map_free(&tables->threads);
    arena_free(&tables->strings);
}

/* Names a type that the profile lacks after another piece of the same call, or by its number. */
static void find_name(struct slog1_tables *tables, struct slog1_type *type, uint16_t number)
{
    for (unsigned piece = 0; piece < PIECE_KINDS; piece++) {
        uint32_t index = map_get(&tables->type_indexes, type_key(number, piece));
        const struct slog1_type *other = index == NO_ID ? NULL : &tables->types.items[index];
        if (other && other->name) {
            type->name = other->name;
            type->class_name = other->class_name;
            type->colour = other->colour;
            type->is_flat = other->is_flat;
            type->is_backward = other->is_backward;
            return;
        }
    }
    type->name = arena_printf(&tables->strings, "type %u", number);
    sink_warn(tables->sink, AT_NOWHERE, 0, "a state has no name, and goes by its type number");
}

static struct text category_of(const struct slog1_type *type)
{
    struct text name = text_of(type->name), class_name = text_of(type->class_name);
    bool is_mpi = text_is(class_name, "MPI_state") || is_mpi_call(name) ||
                  (text_is(class_name, "state") && is_old_mpi_call(name));
    return is_mpi ? TEXT("MPI") : class_name;
}

const struct slog1_type *slog1_type_of(struct slog1_tables *tables, uint16_t type, uint8_t piece)
{
    struct slog1_type *found = type_at(tables, type_key(type, piece));
    if (found->state != NO_ID)
        return found;
    if (!found->name)
        find_name(tables, found, type);
    found->state = sink_state(tables->sink, text_of(found->name));
    found->category = sink_category(tables->sink, category_of(found));
    if (found->colour != NO_COLOUR)
        sink_colour_state(tables->sink, found->state, found->colour);
    return found;
}

uint32_t slog1_thread_of(struct slog1_tables *tables, uint16_t node, uint32_t number)
{
    uint64_t key = thread_key(node, number);
    uint32_t thread = map_get(&tables->threads, key);
    if (thread != NO_ID)
        return thread;

    /* A process lies on one node, so a rank that the table puts on two has two. */
    uint32_t rank = map_get(&tables->ranks, key);
    char id[24];
    snprintf(id, sizeof id, "%u:%" PRIu32, node, rank);
    uint32_t process = sink_process(tables->sink, text_of(id));
    sink_set_node(tables->sink, process, (struct text){id, strcspn(id, ":")});
    if (rank != NO_ID)
        sink_set_rank(tables->sink, process, rank);
    else
        sink_warn(tables->sink, AT_NOWHERE, 0,
                  "a thread is missing from the table of threads, so its rank is made up");

    thread = sink_numbered_thread(tables->sink, process, number);
    map_put(&tables->threads, key, thread);
    return thread;
}
