/* SLOG-1, the input of Jumpshot-3: a header, tables, and a directory of frames that hold records.
 * Everything is big-endian. */
#include "records.h"

#include <inttypes.h>

enum { HEADER_SIZE = 74, DIRECTORY_HEAD_SIZE = 20, DIRECTORY_ENTRY_SIZE = 24 };
enum { FRAME_HEAD_SIZE = 32 };
enum { WINDOW_SIZE = 1 << 20 }; /* bytes of a frame in memory at once; a record has under 64 KiB */

struct header {
    uint32_t major, minor, frame_size;
    uint16_t by_start, by_end, reserves_space;
    struct slog1_sections sections;
};

struct frames {
    struct slog1_records *records;
    uint32_t frame_size;
    char *window;
    uint64_t read_up_to; /* frames follow one another, so none may begin before this */
    uint64_t damage_at;
};

struct sector {
    uint64_t offset;
    uint32_t size, count;
};

static struct header read_header(struct cursor *fields)
{
    struct header header;
    header.major = cursor_u32(fields);
    header.minor = cursor_u32(fields);
    header.frame_size = cursor_u32(fields);
    cursor_bytes(fields, 8); /* the writer's reserves */
    header.by_start = cursor_u16(fields);
    header.by_end = cursor_u16(fields);
    header.reserves_space = cursor_u16(fields);
    cursor_bytes(fields, 16); /* where the previews are */
    header.sections.profile = cursor_u64(fields);
    header.sections.threads = cursor_u64(fields);
    header.sections.definitions = cursor_u64(fields);
    header.sections.directory = cursor_u64(fields);
    return header;
}

/* There is no magic number. Version 0.7 is recognised only to be refused by name. */
static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    struct cursor fields = cursor_over(head, BIG_END_FIRST);
    struct header header = read_header(&fields);
    if (header.major != 0 || header.by_start > 1 || header.by_end > 1 || header.reserves_space > 1)
        return LIKE_NOT;
    if (header.minor == 9)
        return fields.failed ? LIKE_MAYBE : LIKE_SURELY;
    return header.minor == 7 && !fields.failed ? LIKE_MAYBE : LIKE_NOT;
}

static bool damaged_at(struct frames *frames, uint64_t offset)
{
    frames->damage_at = MIN(frames->damage_at, offset);
    return false;
}

/* Takes the whole records at the start of a window off the sector. False at a malformed one. */
static bool read_records(struct frames *frames, struct cursor window, struct sector *sector)
{
    while (sector->count > 0) {
        struct cursor ahead = window;
        struct text record = cursor_bytes(&window, cursor_u16(&ahead));
        if (ahead.failed || window.failed)
            break;
        if (!slog1_records_add(frames->records, record, sector->offset))
            return false;
        sector->offset += record.size;
        sector->size -= (uint32_t)record.size;
        sector->count--;
    }
    return true;
}

static bool read_sector(struct frames *frames, struct sector sector)
{
    const struct slog1_tables *tables = frames->records->tables;
    while ((sector.size > 0 || sector.count > 0) && !sink_stopped(tables->sink)) {
        uint64_t from = sector.offset;
        struct cursor window =
            slog1_fetch(tables, from, frames->window, MIN(sector.size, (uint32_t)WINDOW_SIZE));
        bool is_sound = read_records(frames, window, &sector);
        slog1_records_end_batch(frames->records);
        if (!is_sound || sector.offset == from)
            return damaged_at(frames, sector.offset);
    }
    return true;
}

/* A record that crosses frames is stored in each. The first two of a frame's four sectors hold
 * those that end in it, so reading just these sees each record once. */
static bool read_frame(struct frames *frames, uint64_t offset)
{
    char bytes[FRAME_HEAD_SIZE];
    struct cursor head = slog1_fetch(frames->records->tables, offset, bytes, sizeof bytes);
    struct sector sectors[4];
    uint64_t used = sizeof bytes;
    for (size_t i = 0; i < COUNT_OF(sectors); i++) {
        sectors[i].offset = offset + used;
        sectors[i].size = cursor_u32(&head);
        sectors[i].count = cursor_u32(&head);
        used += sectors[i].size;
    }
    if (head.failed || used > frames->frame_size || offset < frames->read_up_to)
        return damaged_at(frames, offset);
    frames->read_up_to = offset + used;

    /* Those that began in an earlier frame are stored second, but precede the others in time. */
    bool incoming_is_sound = read_sector(frames, sectors[1]);
    return read_sector(frames, sectors[0]) && incoming_is_sound;
}

static bool read_directory(struct frames *frames, uint64_t offset)
{
    const struct slog1_tables *tables = frames->records->tables;
    char bytes[DIRECTORY_ENTRY_SIZE];
    struct cursor head = slog1_fetch(tables, offset, bytes, DIRECTORY_HEAD_SIZE);
    cursor_bytes(&head, 16); /* links to other directories, which no writer makes */
    uint32_t count = cursor_u32(&head);
    if (head.failed)
        return damaged_at(frames, offset);
    offset += DIRECTORY_HEAD_SIZE;
    for (; count > 0 && !sink_stopped(tables->sink); count--, offset += sizeof bytes) {
        struct cursor entry = slog1_fetch(tables, offset, bytes, sizeof bytes);
        uint64_t frame = cursor_u64(&entry);
        if (entry.failed || frame < HEADER_SIZE)
            return damaged_at(frames, offset);
        if (!read_frame(frames, frame))
            return false;
    }
    return true;
}

static bool read_events(struct slog1_tables *tables, const struct header *header, bool connects,
                        struct error *err)
{
    struct slog1_records records = {.tables = tables,
                                    .parents_come_last = header->by_end,
                                    .connects = connects,
                                    .calls = {.sink = tables->sink}};
    struct frames frames = {.records = &records,
                            .frame_size = header->frame_size,
                            .window = xmalloc(WINDOW_SIZE),
                            .damage_at = UINT64_MAX};
    bool is_sound = read_directory(&frames, header->sections.directory);
    slog1_records_finish(&records);
    free(frames.window);
    if (is_sound || sink_stopped(tables->sink))
        return true;

    uint64_t place = MIN(frames.damage_at, input_size(tables->input));
    if (tables->threads.count == 0)
        return fail(err,
                    "this SLOG-1 file is cut short or damaged at byte %" PRIu64
                    ", before its first record; copy it or convert it again",
                    place);
    sink_warn(tables->sink, AT_BYTE, place, "cut short or damaged; later records are left out");
    return true;
}

static bool read_slog1(const struct reading *reading, struct error *err)
{
    struct slog1_tables tables = {.input = reading->input, .sink = reading->sinks[0]};
    char bytes[HEADER_SIZE];
    struct cursor fields = slog1_fetch(&tables, 0, bytes, sizeof bytes);
    struct header header = read_header(&fields);
    if (fields.failed)
        return fail(err, "this SLOG-1 file is cut short inside its header; copy it again");
    if (header.major != 0 || header.minor != 9)
        return fail(err,
                    "this is SLOG version %" PRIu32 ".%" PRIu32 ", and layup reads 0.9; convert "
                    "the log again with MPICH 1.2.1 or later",
                    header.major, header.minor);
    if (header.sections.directory == 0)
        return fail(err, "no record was ever written to this SLOG-1 file; convert the log again");

    slog1_tables_read(&tables, &header.sections);
    bool ok = read_events(&tables, &header, reading->options->connected, err);
    slog1_tables_free(&tables);
    return ok;
}

const struct format slog1_format = {
    .name = "slog1",
    .title = "SLOG-1",
    .needs_seek = true,
    .recognise = recognise,
    .read = read_slog1,
};
