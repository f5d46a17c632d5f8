#include "made_run.h"

#include "layup/analysis/context.h"

static struct made_trace made;
static struct analysis_request request;
static struct arena arena;
static int64_t run_end;

int run_close(void **state)
{
    (void)state;
    analysis_context_free(request.context);
    store_close(request.store);
    arena_free(&arena);
    request = (struct analysis_request){0};
    return 0;
}

struct sink *run_start(int64_t end)
{
    run_close(NULL);
    made = made_trace_start(1, 0);
    run_end = end;
    return made.sink;
}

void run_call(int rank, const char *name, int64_t from, int64_t to, struct envelope envelope)
{
    static const enum field fields[] = {FIELD_COMMUNICATOR, FIELD_PEER, FIELD_TAG, FIELD_BYTES};
    const int64_t values[] = {envelope.communicator, envelope.peer, envelope.tag, envelope.bytes};
    struct detail detail = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (values[i] != ABSENT)
            detail_set(&detail, fields[i], values[i]);
    if (from > run_end)
        return;
    uint32_t kind = sink_named_kind(made.sink, text_of(name), TEXT(""), NO_CPU);
    if (to > run_end)
        kind = sink_flagged_kind(made.sink, kind, KIND_UNFINISHED);
    sink_interval(made.sink, made_trace_thread(&made, rank, 0), kind,
                  (struct range){from, MIN(to, run_end)}, &detail);
}

void run_message(int sender, int64_t sent, int receiver, int64_t posted, int64_t received)
{
    if (received > run_end)
        return;
    struct arrow_end tail = {.type = ARROW_MESSAGE,
                             .thread = made_trace_thread(&made, sender, 0),
                             .kind = sink_named_kind(made.sink, TEXT("message"), TEXT(""), NO_CPU),
                             .time = sent};
    struct arrow_end head = tail;
    head.thread = made_trace_thread(&made, receiver, 0);
    head.time = received;
    head.posted_before = received - posted;
    sink_arrow(made.sink, &tail, &head);
}

struct analysis_request *run_open(void)
{
    request = (struct analysis_request){.store = made_trace_open(&made), .jobs = 2, .digits = -1};
    request.context = analysis_context_new(request.store);
    request.selection.window = (struct range){0, store_trace(request.store)->span};
    return &request;
}

const char *run_findings(enum finding_kind kind)
{
    struct findings findings = {0};
    struct error err;
    require_ok(findings_compute(&request, &findings, &err), &err);
    const char *all = "";
    for (size_t i = 0; i < findings.items.count; i++) {
        const struct finding *found = &findings.items.items[i];
        if (found->kind == kind)
            all = arena_printf(
                &arena, "%s%s: %s", all,
                found->rank == NO_ID ? "-" : store_trace(request.store)->ranks[found->rank].label,
                found->text);
    }
    findings_free(&findings);
    return all;
}
