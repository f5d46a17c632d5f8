#include "sampled_function.h"

#include "layup/analysis/state_label.h"

struct callers {
    const struct trace *trace;
    struct function_use use;
    int64_t sign, total;
    int64_t *times; /* for each state */
    ARRAY(struct interval) stack;
};

static bool has_symbol(const struct trace *trace, uint32_t kind)
{
    return !strstr(trace->states[trace_state_of(trace, kind)].name, "+0x");
}

static bool add_calls(void *context, const struct interval *calls, size_t count)
{
    struct callers *callers = context;
    for (const struct interval *call = calls; call < calls + count; call++) {
        while (callers->stack.count &&
               callers->stack.items[callers->stack.count - 1].end <= call->begin)
            callers->stack.count--;
        size_t depth = callers->stack.count;
        ARRAY_PUSH(&callers->stack, *call);
        if (trace_state_of(callers->trace, call->kind) != callers->use.state ||
            (callers->use.is_serial && callers->stack.items[0].depth > 0))
            continue;
        callers->total += callers->sign * call->exclusive;
        while (depth > 1 && !has_symbol(callers->trace, callers->stack.items[depth - 1].kind))
            depth--;
        if (depth)
            callers->times[trace_state_of(callers->trace, callers->stack.items[depth - 1].kind)] +=
                callers->sign * call->exclusive;
    }
    return true;
}

static const char *plain_label(const struct trace *trace, uint32_t state, struct arena *arena)
{
    const char *label = state_label(trace, state, arena);
    return label + (*label == '~');
}

const char *function_text(const struct analysis_request *request, struct function_use use,
                          struct arena *arena)
{
    const struct trace *trace = store_trace(request->store);
    struct callers callers = {trace, use,
                              .times = xcalloc(trace->state_count, sizeof *callers.times)};
    bool *kinds = xcalloc(trace->kind_count, sizeof *kinds), ok = true;
    for (uint32_t kind = 0; kind < trace->kind_count; kind++)
        kinds[kind] = state_is_sampled(trace, trace_state_of(trace, kind));
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    struct error ignored;
    for (callers.sign = 1; ok && callers.sign >= -1; callers.sign -= 2) {
        struct scan scan = {callers.sign > 0 ? use.thread : use.usual_thread, use.time, kinds,
                            .exclusive = EXCLUSIVE_IN_WINDOW};
        callers.stack.count = 0;
        ok = scan.thread == NO_ID || store_scan(reader, &scan, add_calls, &callers, &ignored);
    }
    store_give_back(reader);

    uint32_t caller = 0;
    for (uint32_t state = 0; state < trace->state_count; state++)
        caller = callers.times[state] > callers.times[caller] ? state : caller;
    const char *text = plain_label(trace, use.state, arena);
    if (ok && caller != use.state && callers.total > 0 && callers.times[caller] > callers.total / 2)
        text = arena_printf(arena, "%s (within %s)", text, plain_label(trace, caller, arena));
    free(callers.stack.items);
    free(callers.times);
    free(kinds);
    return text;
}
