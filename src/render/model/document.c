#include "layup/render/document.h"

#include "layup/analysis/context.h"
#include "layup/analysis/pivot.h"
#include "layup/base/refcount.h"
#include "stored_states.h"

const struct document *document_new(struct store *store)
{
    static atomic_uint last_id;
    struct document *document = xcalloc(1, sizeof *document);
    *document = (struct document){.refs = 1, .id = ++last_id, .store = store};
    document->analysis = analysis_context_new(store);
    const struct trace *trace = store_trace(store);
    if (trace_has_only_tables(trace)) {
        document->stored = stored_states_new(trace);
        trace = &document->stored->trace;
    }
    document->trace = trace;
    for (size_t i = 0; i < trace->kind_count; i++)
        if (trace->kinds[i].flags & (KIND_CONTINUED | KIND_CONTINUES))
            document->has_pieces = true;
    for (size_t i = 0; i < trace->thread_count; i++)
        document->most_intervals = MAX(document->most_intervals, trace->threads[i].interval_count);
    document->surveys = xcalloc(trace->thread_count, sizeof *document->surveys);
    return document;
}

const struct document *document_ref(const struct document *document)
{
    refcount_add(&document->refs);
    return document;
}

void document_unref(const struct document *document)
{
    if (!document || !refcount_drop(&document->refs))
        return;
    stored_states_free(document->stored);
    analysis_context_free(document->analysis);
    free(document->surveys);
    store_close(document->store);
    free((void *)document);
}
