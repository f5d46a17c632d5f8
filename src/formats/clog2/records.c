#include "records.h"

enum { HEADER_SIZE = 24 };

/* A record has no length, so nothing can be read after one of an unknown type. */
static const uint8_t body_sizes[CLOG2_TYPE_COUNT] = {
    [CLOG2_STATE_DEFINITION] = 112, [CLOG2_EVENT_DEFINITION] = 104, [CLOG2_CONSTANT] = 40,
    [CLOG2_BARE_EVENT] = 8,         [CLOG2_CARGO_EVENT] = 40,       [CLOG2_MESSAGE] = 24,
    [CLOG2_COLLECTIVE] = 16,        [CLOG2_COMMUNICATOR] = 48,      [CLOG2_SOURCE_LOCATION] = 48,
    [CLOG2_TIME_SHIFT] = 8,
};

struct clog2_records clog2_records_start(struct section *block, uint64_t block_size)
{
    section_move(block, CLOG2_PREAMBLE_SIZE, block_size);
    return (struct clog2_records){block, block_size, CLOG2_PREAMBLE_SIZE, false};
}

static bool read_record(struct section *block, struct clog2_record *record)
{
    record->offset = block->offset;
    struct cursor header = section_take(block, HEADER_SIZE);
    record->seconds = cursor_f64(&header);
    record->communicator = cursor_i32(&header);
    record->rank = cursor_i32(&header);
    record->thread = cursor_i32(&header);
    uint32_t type = cursor_u32(&header);
    if (header.failed || type >= CLOG2_TYPE_COUNT)
        return false;
    record->type = (enum clog2_type)type;
    record->body = section_take(block, body_sizes[type]);
    return !block->failed;
}

bool clog2_records_next(struct clog2_records *records, struct clog2_record *record)
{
    while (read_record(records->block, record)) {
        if (record->type != CLOG2_END_OF_BLOCK) {
            records->is_complete = record->type == CLOG2_END_OF_LOG;
            return !records->is_complete;
        }
        records->block_start += records->block_size;
        section_move(records->block, records->block_start, records->block_size);
    }
    return false;
}
