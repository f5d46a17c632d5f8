/* SLOG-2, the input of Jumpshot-4: a header, a tree of nodes that hold drawables, and tables last.
 * Everything is big-endian. */
#include "drawables.h"
#include "layup/formats/format.h"

#include <inttypes.h>

#define MAGIC "SLOG "

enum { HEADER_SIZE = 108, POINTER_SIZE = 12, DIRECTORY_ENTRY_SIZE = 34 };

struct pointer {
    uint64_t offset;
    uint32_t size;
};

struct header {
    bool has_ratios; /* in its categories, since 2.0.6 */
    struct pointer categories, line_maps, directory;
};

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    bool is_alike = text_starts(text_after(head, 2), MAGIC "2") && head.data[0] == '\0';
    return is_alike ? LIKE_SURELY : LIKE_NOT;
}

static struct pointer read_pointer(struct cursor *fields)
{
    struct pointer pointer;
    pointer.offset = cursor_u64(fields);
    pointer.size = cursor_u32(fields);
    return pointer;
}

static bool read_header(struct input *input, struct header *header, struct error *err)
{
    struct text bytes = input_peek(input, HEADER_SIZE);
    if (recognise(bytes, NULL) == LIKE_NOT)
        return fail(err, "this file does not begin as SLOG-2 does; try without --input-format");
    if (bytes.size < HEADER_SIZE)
        return fail(err, "this SLOG-2 file is cut short inside its header; copy it again");
    struct cursor fields = cursor_over(bytes, BIG_END_FIRST);
    struct text version = text_after(cursor_bytes(&fields, cursor_u16(&fields)), strlen(MAGIC));
    header->has_ratios = text_is(version, "2.0.6");
    if (!header->has_ratios && !text_is(version, "2.0.5"))
        return fail(err,
                    "this is SLOG version %.*s, and layup reads 2.0.5 and 2.0.6; open the log "
                    "that it was made from, or convert that again",
                    TEXT_ARGS(version));
    cursor_bytes(&fields, 12); /* the shape of the tree */
    header->categories = read_pointer(&fields);
    read_pointer(&fields); /* methods */
    header->line_maps = read_pointer(&fields);
    read_pointer(&fields); /* the root, which the directory lists too */
    header->directory = read_pointer(&fields);
    return true;
}

static bool move_to(struct section *section, struct pointer pointer)
{
    section_move(section, pointer.offset, pointer.size);
    return pointer.offset >= HEADER_SIZE && section->end - section->offset == pointer.size;
}

static bool read_tables(struct slog2_tables *tables, const struct header *header,
                        struct section *section)
{
    if (!move_to(section, header->categories) ||
        !slog2_read_categories(tables, section, header->has_ratios))
        return false;
    if (header->line_maps.size > 0 &&
        (!move_to(section, header->line_maps) || !slog2_read_line_maps(tables, section)))
        return false;
    return move_to(section, header->directory);
}

/* Each drawable is in just one node, so a damaged node costs no other. */
static void read_nodes(struct slog2_tables *tables, struct section *directory, struct section *node)
{
    uint64_t unread = input_size(node->input); /* bounds the work if entries repeat */
    int32_t left = section_i32(directory);
    for (; left > 0 && !sink_stopped(tables->sink); left--) {
        struct cursor entry = section_take(directory, DIRECTORY_ENTRY_SIZE);
        cursor_bytes(&entry, DIRECTORY_ENTRY_SIZE - POINTER_SIZE); /* its place in the tree */
        struct pointer pointer = read_pointer(&entry);
        if (entry.failed || pointer.size > unread)
            break;
        unread -= pointer.size;
        if (!move_to(node, pointer) || !slog2_read_node(tables, node))
            sink_warn(tables->sink, AT_BYTE, node->offset,
                      "left out the rest of a damaged node of the tree");
    }
    if (left != 0 || directory->failed)
        mpe_warn_of_damage(tables->sink, directory->offset);
}

static bool read_slog2(const struct reading *reading, struct error *err)
{
    struct header header;
    if (!read_header(reading->input, &header, err))
        return false;
    struct slog2_tables tables = {.sink = reading->sinks[0]};
    struct section *table = section_new(reading->input, BIG_END_FIRST);
    struct section *node = section_new(reading->input, BIG_END_FIRST);
    bool ok = true;
    if (read_tables(&tables, &header, table))
        read_nodes(&tables, table, node);
    else if (!sink_stopped(tables.sink))
        ok = fail(err,
                  "this SLOG-2 file is cut short or damaged at byte %" PRIu64
                  ", and is of no use without the tables at its end; copy it again, or open the "
                  "log that it was made from",
                  table->offset);
    slog2_tables_free(&tables);
    free(table);
    free(node);
    return ok;
}

const struct format slog2_format = {
    .name = "slog2",
    .title = "SLOG-2",
    .needs_seek = true,
    .recognise = recognise,
    .read = read_slog2,
};
