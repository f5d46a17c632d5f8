/* A run that spends its time reading or writing files. */
#include "analysis/context/shared.h"
#include "analysis/core/in_view.h"
#include "analysis/replay/replay.h"
#include "detectors.h"
#include "layup/analysis/state_label.h"
#include "layup/trace/attributes.h"

#define LEAST_SHARE 0.1 /* of the window, on the thread with the most */
#define MOST_OF_ALL 0.9 /* a rank with this much of all I/O time does it alone */
enum { SMALL_CALL_BYTES = 64 << 10, MANY_CALLS = 100 };

struct io_sums {
    int64_t time, calls, bytes;
    int64_t sized_calls, sized_time; /* of the calls that state their bytes */
};

struct io {
    const struct analysis_request *request;
    const struct trace *trace;
    bool *kinds;
    struct store_reader *reader;
    uint32_t thread; /* that is being read */
    struct error *err;
    bool has_failed;
    int64_t *state_times;
    struct io_sums sums;
};

static bool add_times(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    (void)bin;
    struct io *io = context;
    for (size_t i = 0; i < count; i++) {
        if (io->kinds[sums[i].kind] &&
            selection_includes(io->trace, &io->request->selection, io->thread, sums[i].kind)) {
            io->sums.time += sums[i].exclusive;
            io->state_times[trace_state_of(io->trace, sums[i].kind)] += sums[i].exclusive;
        }
    }
    return true;
}

static bool add_calls(void *context, const struct interval *calls, size_t count)
{
    struct io *io = context;
    for (const struct interval *call = calls; call < calls + count; call++) {
        struct detail detail = {0};
        int64_t bytes;
        if (call->begin < io->request->selection.window.from ||
            !selection_includes(io->trace, &io->request->selection, io->thread, call->kind))
            continue;
        if (call->detail && !store_detail(io->reader, io->thread, call->detail, &detail, io->err))
            return !(io->has_failed = true);
        io->sums.calls++;
        if (detail_bytes(&detail, &bytes)) {
            io->sums.bytes = sum_add(io->sums.bytes, bytes);
            io->sums.sized_calls++;
            io->sums.sized_time = sum_add(io->sums.sized_time, call->end - call->begin);
        }
    }
    return true;
}

static bool count_calls(struct io *io, uint32_t state)
{
    for (uint32_t kind = 0; kind < io->trace->kind_count; kind++)
        io->kinds[kind] &= trace_state_of(io->trace, kind) == state;
    io->sums = (struct io_sums){0};
    for (io->thread = 0; io->thread < io->trace->thread_count; io->thread++) {
        struct scan scan = {
            .thread = io->thread, .window = io->request->selection.window, .kinds = io->kinds};
        if (thread_in_view(io->trace, &io->request->selection, io->thread) &&
            (!store_scan(io->reader, &scan, add_calls, io, io->err) || io->has_failed))
            return false;
    }
    return true;
}

static void describe_calls(const struct io_sums *sums, const char *name, struct buffer *text)
{
    bool has_rate =
        sums->sized_calls == sums->calls && sums->sized_time > 0 && sums->bytes != SUM_OVERFLOW;
    buffer_printf(text, has_rate ? " Its %s call%s" : " It had %s call%s",
                  format_count((uint64_t)sums->calls).text, sums->calls == 1 ? "" : "s");
    if (has_rate) {
        double rate = MIN((double)sums->bytes * 1e9 / (double)sums->sized_time, 1e18);
        buffer_printf(text, " moved %s: %s a call, at %s/s within the calls",
                      format_size((uint64_t)sums->bytes).text,
                      format_size((uint64_t)(sums->bytes / sums->calls)).text,
                      format_size((uint64_t)rate).text);
    }
    buffer_add_byte(text, '.');
    if (has_rate && sums->calls >= MANY_CALLS && sums->bytes / sums->calls < SMALL_CALL_BYTES)
        buffer_add_string(
            text,
            " Such small calls are mostly overhead: gather the data into fewer, larger ones.");
    if (strstr(name, "_all") || strstr(name, "_ordered") || strstr(name, "File_open") ||
        strstr(name, "File_close"))
        buffer_add_string(
            text, " The call is collective, so its time may include waiting for other ranks.");
}

/* Replays the run with I/O that takes no time. The gain stays 0 if the run cannot be replayed. */
static bool predict_gain(const struct io *io, int64_t *gain)
{
    const struct matching *matching = analysis_matching(io->request, io->err);
    if (!matching || matching_lack(matching))
        return matching != NULL;
    bool *states = xcalloc(io->trace->state_count, sizeof *states);
    for (uint32_t state = 0; state < io->trace->state_count; state++)
        states[state] = io->state_times[state] > 0;
    struct workload workload;
    struct replay replay;
    bool ok = workload_compute(io->request, matching, &workload, io->err) &&
              replay_run(io->request, &workload, &(struct scenario){.states = states}, 1, &replay,
                         io->err);
    *gain = ok ? MAX(0, replay.length - replay.lengths[0]) : 0;
    workload_free(&workload);
    free(states);
    return ok;
}

static bool add_finding(struct io *io, uint32_t busiest, int64_t most, int64_t total,
                        struct findings *findings)
{
    const struct trace *trace = io->trace;
    struct range window = io->request->selection.window;
    uint32_t state = 0, rank = trace->threads[busiest].rank;
    for (uint32_t i = 0; i < trace->state_count; i++)
        state = io->state_times[i] > io->state_times[state] ? i : state;
    int64_t gain = 0;
    if (!count_calls(io, state) || !predict_gain(io, &gain))
        return false;

    bool is_alone = trace->rank_count > 1 && (double)most >= MOST_OF_ALL * (double)total;
    struct buffer text = {0};
    buffer_printf(&text,
                  is_alone
                      ? "File I/O took %.0f%% of the time on rank %s, which does nearly all of it. "
                      : "File I/O took up to %.0f%% of the time, on rank %s. ",
                  100 * (double)most / (double)range_length(window), trace->ranks[rank].label);
    const char *name = state_label(trace, state, &findings->arena);
    buffer_printf(&text, "The largest part is %s in %s.",
                  format_duration(io->state_times[state]).text, name);
    if (io->sums.calls)
        describe_calls(&io->sums, name, &text);
    findings_add(findings, (struct finding){
                               .kind = FINDING_IO,
                               .rank = is_alone ? rank : NO_ID,
                               .cost = total,
                               .gain = gain,
                               .text = arena_copy(&findings->arena, buffer_text(&text)),
                               .evidence = {"", state, is_alone ? busiest : NO_ID, window},
                               .table = io->sums.sized_calls ? "rank/type/sum(bytes)" : "rank/type",
                           });
    buffer_free(&text);
    return true;
}

bool find_io(const struct analysis_request *request, const struct classes *classes,
             struct findings *findings, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct range window = request->selection.window;
    struct io io = {request,
                    trace,
                    classes_select(classes, trace, CLASS_IO),
                    store_take_reader(request->store, request->cancel),
                    .err = err,
                    .state_times = xcalloc(trace->state_count, sizeof *io.state_times)};
    bool ok = true, has_io = memchr(io.kinds, true, trace->kind_count);
    int64_t most = 0, total = 0;
    uint32_t busiest = NO_ID;
    for (; ok && has_io && io.thread < trace->thread_count; io.thread++) {
        io.sums.time = 0;
        ok = !thread_in_view(trace, &request->selection, io.thread) ||
             store_bin_sums(io.reader, io.thread, window, 1, add_times, &io, err);
        total += io.sums.time;
        busiest = io.sums.time > most ? io.thread : busiest;
        most = MAX(most, io.sums.time);
    }
    if (ok && most > 0 && (double)most >= LEAST_SHARE * (double)range_length(window))
        ok = add_finding(&io, busiest, most, total, findings);
    store_give_back(io.reader);
    free(io.state_times);
    free(io.kinds);
    return ok;
}
