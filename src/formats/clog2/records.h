/* Steps through the records of a CLOG2 file, block by block. */
#ifndef LAYUP_FORMATS_CLOG2_RECORDS_H
#define LAYUP_FORMATS_CLOG2_RECORDS_H
#include "formats/mpe/section.h"

enum { CLOG2_PREAMBLE_SIZE = 1024, CLOG2_CARGO_SIZE = 32 };

enum clog2_type {
    CLOG2_END_OF_LOG,
    CLOG2_END_OF_BLOCK,
    CLOG2_STATE_DEFINITION,
    CLOG2_EVENT_DEFINITION,
    CLOG2_CONSTANT,
    CLOG2_BARE_EVENT,
    CLOG2_CARGO_EVENT,
    CLOG2_MESSAGE,
    CLOG2_COLLECTIVE,
    CLOG2_COMMUNICATOR,
    CLOG2_SOURCE_LOCATION,
    CLOG2_TIME_SHIFT,
    CLOG2_TYPE_COUNT
};

struct clog2_record {
    uint64_t offset;
    double seconds;
    int32_t communicator, rank; /* the rank is within that communicator */
    int32_t thread;
    enum clog2_type type;
    struct cursor body; /* lasts until the next record */
};

struct clog2_records {
    struct section *block;
    uint64_t block_size, block_start;
    bool is_complete; /* the end of the log was reached */
};

struct clog2_records clog2_records_start(struct section *block, uint64_t block_size);

/* False at the end of the log, and at damage, whose place is then the record's offset. */
bool clog2_records_next(struct clog2_records *records, struct clog2_record *record);
#endif
