/* Turns a table's rows into intervals. */
#ifndef LAYUP_FORMATS_CSV_ROWS_H
#define LAYUP_FORMATS_CSV_ROWS_H
#include "formats/id_cache.h"
#include "layout.h"

#include <pthread.h>

struct rank_claim {
    uint32_t process;
    int64_t rank;
};

/* The numbers that a file's processes have, shared by all its threads. Start with the lock set. */
struct rank_claims {
    pthread_mutex_t lock;
    ARRAY(struct rank_claim) all;
    struct map known, claimed; /* sets of processes, and of numbers */
    bool has_repeats;          /* one number is on two nodes, so the numbers are no ranks */
};

/* Assigns the processes their ranks, once all rows are read. */
void rank_claims_settle(const struct rank_claims *claims, struct sink *sink);
void rank_claims_free(struct rank_claims *claims);

/* One thread's. Start with the first five members set, and the rest zeroed. */
struct rows {
    const struct layout *layout;
    struct sink *sink;
    struct rank_claims *claims;
    atomic_bool *asks_again; /* where a time that does not fit `times` calls for another survey */
    struct time_style times; /* a later row of units changes it */
    uint64_t warnings;
    struct splitter splitter;
    struct line_counter lines;
    struct id_cache threads, kinds;
    struct buffer key, scratch;
};

/* The text holds whole rows, and begins on the given line of its file. KEY_PADDING bytes after it
 * must be readable. */
void rows_emit(struct rows *rows, struct text text, uint64_t line);
void rows_free(struct rows *rows);

/* ---- About the splitter's latest row ---- */

static inline struct text row_cell(const struct rows *rows, enum role role)
{
    return splitter_cell(&rows->splitter, rows->layout->header.columns[role]);
}

void row_warn(struct rows *rows, const char *what);
bool row_is_on_device(const struct rows *rows);
uint32_t row_thread(struct rows *rows);
uint32_t row_kind(struct rows *rows);
#endif
