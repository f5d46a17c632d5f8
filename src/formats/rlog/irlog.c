/* IRLOG, the log that each MPICH process writes: records whose length includes their head. */
#include "states.h"

enum record_type { END = 1, EVENT = 2, HALF_ARROW = 4, DEFINITION = 5, COMMUNICATOR = 6 };
enum { HALF_ARROW_SIZE = 32, COMMUNICATOR_SIZE = 8 };

static bool has_size(int32_t type, uint32_t size)
{
    switch (type) {
    case END:
        return size == 0;
    case EVENT:
        return size == RLOG_EVENT_SIZE;
    case HALF_ARROW:
        return size == HALF_ARROW_SIZE;
    case DEFINITION:
        return size == RLOG_DEFINITION_SIZE || size == RLOG_OLD_DEFINITION_SIZE;
    case COMMUNICATOR:
        return size == COMMUNICATOR_SIZE;
    default:
        return false;
    }
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    enum byte_order order;
    uint32_t length;
    return rlog_byte_order(head, DEFINITION, &order, &length) &&
                   has_size(DEFINITION, length - RLOG_HEAD_SIZE)
               ? LIKE_SURELY
               : LIKE_NOT;
}

static void add_half_arrow(struct rlog *log, struct cursor fields, uint64_t offset)
{
    bool is_send = cursor_i32(&fields) != 0;
    int32_t rank = cursor_i32(&fields);
    int32_t peer = cursor_i32(&fields);
    int32_t tag = cursor_i32(&fields);
    cursor_bytes(&fields, 8); /* the length, and padding */
    struct arrow_end end = rlog_arrow_end(log, rank, peer, tag);
    end.role = is_send ? END_SEND : END_RECEIVE;
    end.key = is_send ? message_key(0, rank, peer, tag) : message_key(0, peer, rank, tag);
    if (mpe_take_time(log->sink, &fields, offset, &end.time))
        sink_arrow_end(log->sink, &end);
}

/* False if the end record is not reached; `offset` is then that of the first bad record. */
static bool read_records(struct rlog *log, bool wants_definitions, uint64_t *offset)
{
    struct section *file = log->file;
    file->is_looking_ahead = wants_definitions;
    section_move(file, 0, UINT64_MAX);
    while (!sink_stopped(log->sink)) {
        *offset = file->offset;
        struct cursor head = section_take(file, RLOG_HEAD_SIZE);
        int32_t type = cursor_i32(&head);
        uint32_t size = cursor_u32(&head) - RLOG_HEAD_SIZE;
        if (!has_size(type, size))
            return false;
        struct cursor fields = section_take(file, size);
        if (fields.failed || type == END)
            return !fields.failed;

        if (type == DEFINITION && wants_definitions)
            rlog_define(log, fields);
        else if (type == EVENT && !wants_definitions)
            rlog_add_event(log, fields, *offset);
        else if (type == HALF_ARROW && !wants_definitions)
            add_half_arrow(log, fields, *offset);
    }
    return true;
}

/* The last definition of a state names all its events, so definitions have a pass of their own. */
static void read_log(struct rlog *log)
{
    uint64_t offset = 0;
    read_records(log, true, &offset);
    if (!read_records(log, false, &offset))
        mpe_warn_of_damage(log->sink, offset);
    else if (log->file->offset < log->file->end)
        sink_warn(log->sink, AT_BYTE, log->file->offset,
                  "left out what follows the end of the log; give each rank's file by itself");
}

static bool read_irlog(const struct reading *reading, struct error *err)
{
    return rlog_read_with(reading, DEFINITION, read_log, err);
}

const struct format irlog_format = {
    .name = "irlog",
    .title = "IRLOG",
    .needs_seek = true,
    .recognise = recognise,
    .read = read_irlog,
};
