#include "thread_hang.h"

#include "analysis/core/call_site.h"
#include "analysis/core/in_view.h"
#include "analysis/waits/rank_times.h"
#include "detectors.h"
#include "layup/record/stacks.h"
#include "layup/trace/attributes.h"

enum { LISTED_THREADS = 4, PATIENCE_NS = 1000000000 };

struct standstill {
    const struct analysis_request *request;
    const struct trace *trace;
    struct store_reader *reader;
    struct site_reader sites;

    bool is_total;
    size_t lock_count;
    int64_t since, cost;
    struct label evidence;
    struct buffer locks;
};

static bool add_lock(struct standstill *still, uint32_t thread, const struct interval *wait,
                     struct error *err)
{
    struct detail detail = {0};
    if (wait->detail && !store_detail(still->reader, thread, wait->detail, &detail, err))
        return false;
    struct site_reader *sites = &still->sites;
    bool is_named = detail_find(&detail, "object", &sites->name, &sites->value) ||
                    detail_find(&detail, "address", &sites->name, &sites->value);
    buffer_printf(&still->locks, " Thread %s waited for %s", still->trace->threads[thread].label,
                  is_named ? buffer_string(&sites->value) : "a lock");
    buffer_add_text(&still->locks, site_text(sites, &detail));
    buffer_add_byte(&still->locks, '.');
    still->evidence = (struct label){"", trace_state_of(still->trace, wait->kind), thread,
                                     part_in_window(wait, still->request->selection.window)};
    return true;
}

static bool add_thread(struct standstill *still, uint32_t thread, struct error *err)
{
    const struct trace *trace = still->trace;
    struct interval last;
    bool is_found;
    if (!store_find(still->reader, thread, trace->threads[thread].interval_count - 1, BACKWARD,
                    NULL, &last, &is_found, err))
        return false;
    struct text name =
        text_of(is_found ? trace->states[trace_state_of(trace, last.kind)].name : "");
    still->is_total = is_found && (text_is(name, THREAD_END_STATE) ||
                                   (trace->kinds[last.kind].flags & KIND_UNFINISHED &&
                                    text_starts(name, "pthread_") && !text_find(name, "timed")));
    if (!still->is_total)
        return true;
    still->since = MAX(still->since, last.begin);
    still->cost = sum_add(still->cost, common_length((struct range){last.begin, last.end},
                                                     still->request->selection.window));
    return !text_ends(name, "lock") || still->lock_count++ >= LISTED_THREADS ||
           add_lock(still, thread, &last, err);
}

bool find_thread_hang(const struct analysis_request *request, struct findings *findings,
                      struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    if (trace_find_state(trace, THREAD_START_STATE) == NO_ID)
        return true;
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true, is_hung = false;
    for (uint32_t rank = 0; ok && !is_hung && rank < trace->rank_count; rank++) {
        const struct rank *about = &trace->ranks[rank];
        struct standstill still = {request, trace, reader,
                                   .is_total = rank_is_shown(trace, &request->selection, rank)};
        for (uint32_t i = 0; ok && still.is_total && i < about->thread_count; i++)
            ok = add_thread(&still, about->first_thread + i, err);
        int64_t length = MIN(trace->span, request->selection.window.to) - still.since;
        is_hung = ok && still.is_total && still.lock_count && length > PATIENCE_NS;
        if (is_hung)
            findings_add(findings, (struct finding){.kind = FINDING_HANG,
                                                    .rank = rank,
                                                    .cost = still.cost,
                                                    .text = arena_printf(
                                                        &findings->arena,
                                                        "Probably a deadlock: every thread of rank "
                                                        "%s was blocked for the last %s.%s",
                                                        about->label, format_duration(length).text,
                                                        buffer_string(&still.locks)),
                                                    .evidence = still.evidence,
                                                    .report = "calltree"});
        site_reader_free(&still.sites);
        buffer_free(&still.locks);
    }
    store_give_back(reader);
    return ok;
}
