/* RLOG, MPICH's log after merging: sections of definitions, of arrows, and of each rank's events.
 */
#include "states.h"

enum section_type { HEADER, DEFINITIONS, ARROWS, EVENTS };
enum { HEADER_SIZE = 8, ARROW_SIZE = 40, ARROW_POINTS_LEFT = 1 };

struct walk {
    uint64_t offset; /* of the next section */
    int64_t ranks_promised, ranks_read;
};

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    enum byte_order order;
    uint32_t length;
    if (!rlog_byte_order(head, HEADER, &order, &length) || length != HEADER_SIZE)
        return LIKE_NOT;
    struct cursor fields = cursor_over(text_after(head, RLOG_HEAD_SIZE), order);
    int32_t lowest = cursor_i32(&fields);
    int32_t highest = cursor_i32(&fields);
    return !fields.failed && lowest >= 0 && lowest <= highest ? LIKE_SURELY : LIKE_MAYBE;
}

/* Where the length fits both sizes, the second definition shows which it is. */
static size_t definition_size(struct section *file, uint32_t length)
{
    if (length % RLOG_OLD_DEFINITION_SIZE != 0)
        return RLOG_DEFINITION_SIZE;
    if (length % RLOG_DEFINITION_SIZE != 0)
        return RLOG_OLD_DEFINITION_SIZE;
    uint64_t start = file->offset;
    section_take(file, RLOG_OLD_DEFINITION_SIZE);
    bool is_old = rlog_is_definition(section_take(file, RLOG_OLD_DEFINITION_SIZE));
    section_move(file, start, length);
    return is_old ? RLOG_OLD_DEFINITION_SIZE : RLOG_DEFINITION_SIZE;
}

static void add_definition(struct rlog *log, struct cursor fields, uint64_t offset)
{
    (void)offset;
    rlog_define(log, fields);
}

static void add_arrow(struct rlog *log, struct cursor fields, uint64_t offset)
{
    int32_t sender = cursor_i32(&fields);
    int32_t receiver = cursor_i32(&fields);
    int32_t tag = cursor_i32(&fields);
    cursor_u32(&fields); /* the length */
    bool points_left = cursor_i32(&fields) == ARROW_POINTS_LEFT;
    cursor_u32(&fields); /* padding */
    struct arrow_end tail = rlog_arrow_end(log, sender, receiver, tag);
    struct arrow_end head = rlog_arrow_end(log, receiver, sender, tag);
    if (mpe_take_time(log->sink, &fields, offset, points_left ? &head.time : &tail.time) &&
        mpe_take_time(log->sink, &fields, offset, points_left ? &tail.time : &head.time))
        sink_arrow(log->sink, &tail, &head);
}

/* The rest of the section, if that is a whole number of items. */
static bool read_items(struct rlog *log, size_t size,
                       void (*add)(struct rlog *log, struct cursor fields, uint64_t offset))
{
    struct section *file = log->file;
    if ((file->end - file->offset) % size != 0)
        return false;
    while (file->offset < file->end && !sink_stopped(log->sink)) {
        struct cursor fields = section_take(file, size);
        if (fields.failed)
            return false;
        add(log, fields, file->offset - size);
    }
    return true;
}

static bool read_events(struct rlog *log)
{
    struct section *file = log->file;
    section_i32(file); /* the rank, which each event repeats */
    uint64_t count = 0;
    for (int32_t levels = section_i32(file); levels > 0 && !file->failed; levels--)
        count += (uint32_t)section_i32(file);
    return !file->failed && count == (file->end - file->offset) / RLOG_EVENT_SIZE &&
           read_items(log, RLOG_EVENT_SIZE, rlog_add_event);
}

/* Reads the next section if it belongs to this pass. False if it is cut short or damaged. */
static bool read_section(struct rlog *log, struct walk *walk, bool wants_definitions)
{
    struct section *file = log->file;
    section_move(file, walk->offset, RLOG_HEAD_SIZE);
    int32_t type = section_i32(file);
    uint32_t length = (uint32_t)section_i32(file);
    if (file->failed || length > input_size(file->input) - file->offset)
        return false;
    section_move(file, file->offset, length);

    bool is_sound = type >= HEADER && type <= EVENTS;
    if (type == HEADER) {
        int64_t lowest = section_i32(file);
        walk->ranks_promised = section_i32(file) - lowest + 1;
        is_sound = length == HEADER_SIZE;
    } else if (type == DEFINITIONS && wants_definitions) {
        is_sound = read_items(log, definition_size(file, length), add_definition);
    } else if (type == ARROWS && !wants_definitions) {
        is_sound = read_items(log, ARROW_SIZE, add_arrow);
    } else if (type == EVENTS && !wants_definitions) {
        is_sound = read_events(log);
        walk->ranks_read++;
    }
    if (is_sound)
        walk->offset = file->end;
    return is_sound;
}

static struct walk read_sections(struct rlog *log, uint64_t end, bool wants_definitions)
{
    struct walk walk = {0};
    while (walk.offset < end && !sink_stopped(log->sink))
        if (!read_section(log, &walk, wants_definitions))
            break;
    return walk;
}

static void read_log(struct rlog *log)
{
    uint64_t size = input_size(log->file->input);
    struct walk walk = read_sections(log, read_sections(log, size, true).offset, false);
    if (walk.offset < size)
        mpe_warn_of_damage(log->sink, walk.offset);
    else if (walk.ranks_read < walk.ranks_promised)
        sink_warn(log->sink, AT_BYTE, size,
                  "some ranks have no events, so the file may be cut short");
}

static bool read_rlog(const struct reading *reading, struct error *err)
{
    return rlog_read_with(reading, HEADER, read_log, err);
}

const struct format rlog_format = {
    .name = "rlog",
    .title = "RLOG",
    .needs_seek = true,
    .recognise = recognise,
    .read = read_rlog,
};
