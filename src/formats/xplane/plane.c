/* The first walk through a plane, which jumps over the events: their names come after them. */
#include "plane.h"

#include "formats/chrome/dialect.h"

#include <inttypes.h>
#include <stdio.h>

enum { PLANE_NAME = 2, PLANE_LINE, PLANE_EVENT_KIND, PLANE_STAT_KIND, PLANE_STAT };
enum { LINE_ID = 1, LINE_NAME, LINE_START, LINE_EVENT, LINE_DISPLAY_NAME = 11 };
enum { ENTRY_KEY = 1, ENTRY_VALUE };
enum { KIND_NAME = 2, KIND_DISPLAY_NAME = 4, KIND_STAT };
enum { SHARED_STAT_LIMIT = 256 }; /* bytes; a whole call stack is not copied into every event */

static struct text kept(struct plane *plane, struct text text)
{
    char *copy = arena_allocate(&plane->arena, text.size + 1, 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    return (struct text){copy, text.size};
}

static void note_break(struct plane *plane, const struct file_field *field)
{
    if (field->is_broken && !plane->broken_at)
        plane->broken_at = field->rest.from;
}

static enum stat_role role_of(struct text name)
{
    static const struct {
        const char *name;
        enum stat_role role;
    } roles[] = {
        {"correlation_id", STAT_CORRELATION},
        {"kernel_details", STAT_KERNEL},
        {"memcpy_details", STAT_COPY},
        {"memset_details", STAT_FILL},
        {"memalloc_details", STAT_ALLOCATION},
        {"memfree_details", STAT_ALLOCATION},
        {"memory_residency_details", STAT_ALLOCATION},
        {"hlo_category", STAT_HLO_CATEGORY},
        {"step_num", STAT_STEP},
        {"bytes_allocated", STAT_BYTES_ALLOCATED},
        {"allocator_name", STAT_ALLOCATOR},
        {"index_on_host", STAT_ALLOCATOR},
        {"_pt", STAT_HANDOVER_TYPE},
        {"_ct", STAT_HANDOVER_TYPE},
        {"_p", STAT_HANDS_OVER},
        {"_c", STAT_TAKES_OVER},
        {"device_offset_ps", STAT_PRIVATE},
        {"device_duration_ps", STAT_PRIVATE},
    };
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (text_is(name, roles[i].name))
            return roles[i].role;
    return text_starts(name, "_") ? STAT_PRIVATE : STAT_PLAIN;
}

static void add_stat_kind(struct plane *plane, struct text entry)
{
    struct text name = protobuf_find(protobuf_find(entry, ENTRY_VALUE).bytes, KIND_NAME).bytes;
    map_put(&plane->stat_places, protobuf_find(entry, ENTRY_KEY).value,
            (uint32_t)plane->stat_kinds.count);
    ARRAY_PUSH(&plane->stat_kinds, (struct stat_kind){kept(plane, name), role_of(name)});
}

static void add_event_kind(struct plane *plane, struct text entry, struct buffer *attributes)
{
    struct text name = TEXT(""), display_name = TEXT("");
    struct stats stats = {.category = XLA_KERNEL};
    buffer_clear(attributes);
    struct protobuf field = protobuf_of(protobuf_find(entry, ENTRY_VALUE).bytes);
    while (protobuf_next(&field)) {
        if (field.number == KIND_NAME)
            name = field.bytes;
        else if (field.number == KIND_DISPLAY_NAME)
            display_name = field.bytes;
        else if (field.number == KIND_STAT && field.bytes.size <= SHARED_STAT_LIMIT)
            stats_add(&stats, plane, field.bytes, attributes);
    }
    name = display_name.size ? display_name : name;
    map_put(&plane->event_places, protobuf_find(entry, ENTRY_KEY).value,
            (uint32_t)plane->event_kinds.count);
    ARRAY_PUSH(&plane->event_kinds,
               (struct event_kind){.name = name.size ? kept(plane, name) : TEXT("(unnamed)"),
                                   .attributes = kept(plane, buffer_text(attributes)),
                                   .category = stats.category});
}

static void read_plane_stat(struct plane *plane, struct text stat)
{
    enum { STAT_KIND = 1, UNSIGNED = 3, SIGNED };
    uint32_t place = map_get(&plane->stat_places, protobuf_find(stat, STAT_KIND).value);
    uint64_t value = protobuf_find(stat, UNSIGNED).value | protobuf_find(stat, SIGNED).value;
    if (place != NO_ID && text_is(plane->stat_kinds.items[place].name, "profile_start_time") &&
        value <= TIME_LIMIT)
        plane->recording_start = (int64_t)value;
}

static void add_line(struct plane *plane, struct window *window, struct extent extent)
{
    struct line line = {.name = TEXT("")};
    struct piece piece = {{extent.from, extent.from}, (uint32_t)plane->lines.count};
    struct file_field field = {.rest = extent};
    size_t first_piece = plane->pieces.count;
    while (window_next(window, &field) && !field.is_broken) {
        if (field.number == LINE_EVENT)
            line.has_events = true;
        else if (field.number == LINE_ID)
            line.id = (int64_t)field.value;
        else if (field.number == LINE_START)
            line.start = (int64_t)field.value;
        else if ((field.number == LINE_NAME && !line.name.size) ||
                 (field.number == LINE_DISPLAY_NAME && field.value))
            line.name = kept(plane, window_text(window, field.content));
        if (field.rest.from - piece.extent.from > PIECE_SIZE) {
            ARRAY_PUSH(&plane->pieces, piece);
            piece.extent.from = piece.extent.to;
        }
        piece.extent.to = field.rest.from;
    }
    note_break(plane, &field);
    if (line.has_events) {
        ARRAY_PUSH(&plane->pieces, piece);
        ARRAY_PUSH(&plane->lines, line);
    } else {
        plane->pieces.count = first_piece;
    }
}

/* "/device:GPU:0", or "/device:TPU:0 SparseCore 1". Custom planes hold no device's work. */
static void name_device(struct plane *plane)
{
    struct text rest = text_after(plane->name, strlen("/device:"));
    struct text type = text_split(&rest, ':');
    if (!text_starts(plane->name, "/device:") || text_is(type, "CUSTOM") || !rest.size)
        return;
    snprintf(plane->device, sizeof plane->device, "%.*s %.*s", TEXT_ARGS(type), TEXT_ARGS(rest));
    plane->is_tpu = text_is(type, "TPU");
}

/* A device's other lines show the same time again, or label it. */
static enum line_role role_of_line(const struct plane *plane, struct text name)
{
    if (!plane->device[0] || text_ends(name, " overhead"))
        return LINE_LABELS;
    if (plane->is_tpu)
        return text_ends(name, "XLA Ops") || text_is(name, "Sparse Core Ops") ? LINE_WORK
                                                                              : LINE_LABELS;
    return text_starts(name, "Counters") ? LINE_LABELS : line_role(name);
}

static void describe_lines(struct plane *plane, struct sink *sink)
{
    bool has_streams = false, is_main = text_is(plane->name, "/host:CPU");
    for (size_t i = 0; i < plane->lines.count; i++)
        has_streams |= role_of_line(plane, plane->lines.items[i].name) == LINE_WORK;
    struct text owner = plane->device[0] ? text_of(plane->device) : plane->name;
    struct buffer words = {0};
    for (size_t i = 0; i < plane->lines.count; i++) {
        struct line *line = &plane->lines.items[i];
        enum line_role role = role_of_line(plane, line->name);
        line->is_stream = role == LINE_WORK || (role == LINE_SUMMARY && !has_streams);

        buffer_clear(&words);
        buffer_printf(&words, "%.*s %" PRId64, TEXT_ARGS(owner), line->id);
        if (is_main)
            line->thread = sink_numbered_thread(sink, plane->process, line->id);
        else if (text_starts(line->name, "Async "))
            line->thread = sink_lanes(sink, plane->process, buffer_text(&words));
        else
            line->thread = sink_thread(sink, plane->process, buffer_text(&words));

        buffer_clear(&words);
        if (line->is_stream)
            sink_set_device(sink, line->thread, owner);
        else if (plane->device[0])
            buffer_printf(&words, "%s ", plane->device);
        buffer_add_text(&words, line->name);
        if (line->name.size)
            sink_name_thread(sink, line->thread, buffer_text(&words));
    }
    buffer_free(&words);
}

void plane_survey(struct plane *plane, struct window *window, struct extent extent,
                  struct sink *sink)
{
    struct file_field field = {.rest = extent};
    plane->name = TEXT("");
    while (window_next(window, &field) && !sink_stopped(sink)) {
        if (field.number == PLANE_LINE)
            add_line(plane, window, field.content);
        else if (field.number == PLANE_NAME)
            plane->name = kept(plane, window_text(window, field.content));
        else if (field.number == PLANE_STAT_KIND && !field.is_broken)
            add_stat_kind(plane, window_text(window, field.content));
    }
    note_break(plane, &field);

    /* These refer to the kinds of stats. Without lines, the kinds of events are whole programs. */
    struct buffer attributes = {0};
    field = (struct file_field){.rest = extent};
    while (window_next(window, &field) && !field.is_broken && !sink_stopped(sink)) {
        if (field.number == PLANE_EVENT_KIND && plane->lines.count)
            add_event_kind(plane, window_text(window, field.content), &attributes);
        else if (field.number == PLANE_STAT)
            read_plane_stat(plane, window_text(window, field.content));
    }
    buffer_free(&attributes);
    name_device(plane);
    describe_lines(plane, sink);
}

void plane_free(struct plane *plane)
{
    arena_free(&plane->arena);
    map_free(&plane->event_places);
    map_free(&plane->stat_places);
    free(plane->event_kinds.items);
    free(plane->stat_kinds.items);
    free(plane->lines.items);
    free(plane->pieces.items);
}
