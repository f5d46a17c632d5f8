/* XPlane, the file of XLA's profiler: one protobuf message, with a plane for the host and for each
 * device. */
#include "plane.h"

#include "layup/base/file.h"

enum { FILE_PLANE = 1, FILE_ERROR, FILE_WARNING, FILE_HOST };
enum { REMARK_LIMIT = 8, REMARK_SIZE_LIMIT = 300 };

struct reader {
    const struct reading *reading;
    struct window window;
    int64_t recording_start, latest_line_start;
    uint64_t broken_at;
};

static bool read_plane(struct reader *reader, struct extent extent, struct error *err)
{
    struct sink *sink = reader->reading->sinks[0];
    struct plane plane = {.process = sink_process(sink, TEXT("0"))};
    plane_survey(&plane, &reader->window, extent, sink);
    reader->recording_start = MAX(reader->recording_start, plane.recording_start);
    reader->broken_at = reader->broken_at ? reader->broken_at : plane.broken_at;
    for (size_t i = 0; i < plane.lines.count; i++)
        reader->latest_line_start = MAX(reader->latest_line_start, plane.lines.items[i].start);
    bool ok = plane_read_events(&plane, reader->reading, err);
    plane_free(&plane);
    return ok;
}

static struct text host_by_name(const char *path)
{
    const char *name = path_last_part(path), *ending = strstr(name, ".xplane.pb");
    return (struct text){name, ending ? (size_t)(ending - name) : 0};
}

static bool read_xplane(const struct reading *reading, struct error *err)
{
    struct sink *sink = reading->sinks[0];
    struct reader reader = {.reading = reading, .window = {.input = reading->input}};
    struct file_field field = {.rest = {0, input_size(reading->input)}};
    size_t remarks = 0;
    bool ok = true;
    sink_set_file_node(sink, host_by_name(reading->path));
    while (ok && !sink_stopped(sink) && window_next(&reader.window, &field)) {
        if (field.number == FILE_PLANE) {
            ok = read_plane(&reader, field.content, err);
        } else if (field.number == FILE_HOST && field.value && !field.is_broken) {
            sink_set_file_node(sink, window_text(&reader.window, field.content));
        } else if (field.number <= FILE_WARNING && remarks++ < REMARK_LIMIT) {
            struct text remark = text_trim(window_text(&reader.window, field.content));
            remark.size = MIN(remark.size, REMARK_SIZE_LIMIT);
            sink_warn(sink, AT_NOWHERE, 0, "the profiler says: %.*s", TEXT_ARGS(remark));
        }
    }
    if (field.is_broken || reader.broken_at)
        sink_warn(sink, AT_BYTE, reader.broken_at ? reader.broken_at : field.rest.from,
                  "the file is cut short or damaged; kept what could be read");
    /* In older files the lines hold the date themselves. */
    if (reader.latest_line_start < reader.recording_start / 2)
        sink_set_clock(sink, reader.recording_start);
    buffer_free(&reader.window.bytes);
    return ok;
}

/* It has no magic, but its first plane begins with a name. */
static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    enum { PLANE_ID = 1, PLANE_NAME };
    static const char *const starts[] = {
        "/host:", "/device:", "/custom:", "#Chip", "Host ", "Task Environment"};
    struct protobuf field = protobuf_of(head);
    if (!protobuf_head(&field) || field.number != FILE_PLANE || field.type != WIRE_SIZED ||
        !protobuf_next(&field) ||
        (field.number == PLANE_ID && field.type == WIRE_VARINT && !protobuf_next(&field)) ||
        field.number != PLANE_NAME || field.type != WIRE_SIZED)
        return LIKE_NOT;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(field.bytes, starts[i]))
            return LIKE_SURELY;
    return LIKE_NOT;
}

const struct format xplane_format = {
    .name = "xplane",
    .title = "XPlane",
    .needs_seek = true,
    .needs_end = true,
    .recognise = recognise,
    .read = read_xplane,
};
