/* Turns the records of a SLOG-1 file into intervals and arrows. */
#ifndef LAYUP_FORMATS_SLOG1_RECORDS_H
#define LAYUP_FORMATS_SLOG1_RECORDS_H
#include "formats/mpe/calls.h"
#include "tables.h"

/* Start with the first three members and the sink of `calls` set, and the rest zeroed. */
struct slog1_records {
    struct slog1_tables *tables;
    bool parents_come_last; /* the file is in order of end time */
    bool connects;          /* the pieces of a call become one interval */
    struct calls calls;     /* whose last piece is still to come */

    ARRAY(struct slog1_state) batch;
    struct buffer attributes;      /* of the batch */
    struct buffer members;         /* of one record */
    ARRAY(struct slog1_held) held; /* each thread's latest piece, which the next may shorten */
    struct map held_indexes;       /* by thread */
};

/* Takes one whole record, which begins at `offset` in the file. False if it is malformed. */
bool slog1_records_add(struct slog1_records *records, struct text record, uint64_t offset);

/* Passes on the states added so far. They may be in any order, but on each thread must follow the
 * pieces of earlier batches. */
void slog1_records_end_batch(struct slog1_records *records);

/* Passes on what is still held, and frees it. */
void slog1_records_finish(struct slog1_records *records);
#endif
