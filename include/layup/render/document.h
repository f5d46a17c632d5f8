/* One opened trace, with everything that all its view models share. A document is reference counted
 * and immutable, so any thread may read, keep or release it. */
#ifndef LAYUP_RENDER_DOCUMENT_H
#define LAYUP_RENDER_DOCUMENT_H
#include "layup/store/store.h"

struct document {
    atomic_uint refs;
    uint64_t id; /* unique in the process, and never 0 */
    struct store *store;
    struct analysis_context *analysis;
    struct stored_states *stored; /* only for a file of tables, which has no timeline */
    const struct trace *trace;    /* the store's, or else that of `stored` */
    bool has_pieces;              /* some calls are stored in several pieces */
    uint64_t most_intervals;      /* of any thread */
    atomic_uchar *surveys;        /* of each thread, once known; see thread_survey.h */
};

/* Takes over the store, which the last reference closes. O(kinds + cells of stored tables). */
const struct document *document_new(struct store *store);
const struct document *document_ref(const struct document *document);
void document_unref(const struct document *document); /* accepts NULL */
#endif
