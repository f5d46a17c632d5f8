#include "memory_use.h"

#include "analysis/core/in_view.h"
#include "layup/trace/attributes.h"

/* Or a release, whose bytes are negative. */
struct allocation {
    int64_t device, time;
    int64_t address, bytes, allocated, reserved;
    uint32_t thread, order;
};

struct ledger {
    const struct analysis_request *request;
    struct launch_calls calls;
    uint8_t *roles;
    uint32_t state, thread;
    ARRAY(struct allocation) items; /* of one rank, by device and time */
    struct error *err;
    bool has_failed;
};

static struct ledger ledger_start(const struct analysis_request *request,
                                  const struct classes *classes, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    return (struct ledger){
        request,
        {.trace = trace, .reader = store_take_reader(request->store, request->cancel)},
        site_roles(trace, classes),
        trace_find_state(trace, "[memory]"),
        .err = err};
}

static void ledger_free(struct ledger *ledger)
{
    store_give_back(ledger->calls.reader);
    launch_calls_free(&ledger->calls);
    free(ledger->roles);
    free(ledger->items.items);
}

static bool read_number(const struct detail *detail, const char *name, int64_t *number)
{
    return parse_scaled(attributes_find(detail->attributes, name), 0, number);
}

static bool keep_allocation(void *context, const struct instant *instant)
{
    struct ledger *ledger = context;
    struct detail detail;
    if (trace_state_of(ledger->calls.trace, instant->kind) != ledger->state || !instant->detail)
        return true;
    ledger->has_failed =
        !store_detail(ledger->calls.reader, ledger->thread, instant->detail, &detail, ledger->err);
    struct allocation one = {-1, instant->time, .thread = ledger->thread,
                             .order = (uint32_t)ledger->items.count};
    if (ledger->has_failed || !read_number(&detail, "Total Allocated", &one.allocated))
        return !ledger->has_failed;
    read_number(&detail, "Device Id", &one.device);
    read_number(&detail, "Addr", &one.address);
    read_number(&detail, "Bytes", &one.bytes);
    read_number(&detail, "Total Reserved", &one.reserved);
    ARRAY_PUSH(&ledger->items, one);
    return true;
}

static int compare_allocations(const void *a, const void *b)
{
    const struct allocation *x = a, *y = b;
    int order = COMPARE((uint64_t)x->device, (uint64_t)y->device); /* the host last */
    order = order ? order : COMPARE(x->time, y->time);
    return order ? order : COMPARE(x->order, y->order);
}

/* From the start of the trace to the window's end. */
static bool ledger_read(struct ledger *ledger, uint32_t rank)
{
    const struct trace *trace = ledger->calls.trace;
    struct range until = {trace->extent.from, ledger->request->selection.window.to};
    const struct rank *about = &trace->ranks[rank];
    bool is_shown = false;
    for (uint32_t i = 0; i < about->thread_count; i++)
        is_shown |= thread_is_shown(trace, &ledger->request->selection, about->first_thread + i);
    ledger->items.count = 0;
    for (uint32_t i = 0; is_shown && i < trace->all_thread_count; i++) {
        ledger->thread = i;
        if (trace->threads[i].rank == rank && trace->threads[i].instant_count &&
            (!store_instants(ledger->calls.reader, i, until, keep_allocation, ledger,
                             ledger->err) ||
             ledger->has_failed))
            return false;
    }
    ARRAY_SORT(&ledger->items, compare_allocations);
    return true;
}

/* Gives its operator, or else its moment. */
static bool locate(struct ledger *ledger, const struct allocation *one, struct label *place,
                   uint32_t *module)
{
    const struct trace *trace = ledger->calls.trace;
    const struct host_call *call;
    if (!host_call_at(&ledger->calls, one->thread, one->time, &call, ledger->err))
        return false;
    struct call_site site = call_site_of(ledger->roles, call);
    /* The innermost operator is mostly aten::empty, which says nothing. */
    const struct interval *owner =
        site.outer_operator ? site.outer_operator : site.parts[SITE_OPERATOR];
    *place = (struct label){"",
                            NO_ID,
                            one->thread < trace->thread_count ? one->thread : NO_ID,
                            {one->time, one->time + 1}};
    if (owner)
        *place = (struct label){
            "", trace_state_of(trace, owner->kind), one->thread, {owner->begin, owner->end}};
    *module =
        site.parts[SITE_MODULE] ? trace_state_of(trace, site.parts[SITE_MODULE]->kind) : NO_ID;
    return true;
}

/* The last allocation before the window still holds as that begins. */
static bool add_uses(struct ledger *ledger, uint32_t rank, memory_use_list *uses)
{
    int64_t from = ledger->request->selection.window.from;
    const struct allocation *all = ledger->items.items;
    for (size_t first = 0, end = 0; first < ledger->items.count; first = end) {
        while (end < ledger->items.count && all[end].device == all[first].device)
            end++;
        while (first + 1 < end && all[first + 1].time < from)
            first++;
        const struct allocation *peak = &all[first];
        struct memory_use use = {rank, peak->device, .last = all[end - 1].allocated};
        for (size_t i = first; i < end; i++) {
            peak = all[i].allocated > peak->allocated ? &all[i] : peak;
            use.reserved = MAX(use.reserved, all[i].reserved);
        }
        use.peak = peak->allocated;
        use.time = peak->time;
        if (!locate(ledger, peak, &use.at, &use.module))
            return false;
        ARRAY_PUSH(uses, use);
    }
    return true;
}

bool memory_uses_compute(const struct analysis_request *request, const struct classes *classes,
                         memory_use_list *uses, struct error *err)
{
    struct ledger ledger = ledger_start(request, classes, err);
    bool ok = true;
    for (uint32_t rank = 0; ok && ledger.state != NO_ID && rank < ledger.calls.trace->rank_count;
         rank++)
        ok = ledger_read(&ledger, rank) && add_uses(&ledger, rank, uses);
    ledger_free(&ledger);
    return ok;
}

static int compare_most_bytes_first(const void *a, const void *b)
{
    const struct holding *x = a, *y = b;
    return x->bytes != y->bytes ? COMPARE(y->bytes, x->bytes) : COMPARE(x->state, y->state);
}

static void add_holding(holding_list *holdings, struct map *by_state, int64_t bytes,
                        struct label place)
{
    uint32_t row = map_get(by_state, place.state);
    if (row == NO_ID) {
        row = (uint32_t)holdings->count;
        map_put(by_state, place.state, row);
        ARRAY_PUSH(holdings, (struct holding){.state = place.state});
    }
    struct holding *holding = &holdings->items[row];
    holding->bytes = sum_add(holding->bytes, bytes);
    holding->blocks++;
    if (bytes > holding->largest) {
        holding->largest = bytes;
        holding->evidence = place;
    }
}

bool memory_holdings(const struct analysis_request *request, const struct classes *classes,
                     const struct memory_use *use, holding_list *holdings, struct error *err)
{
    struct ledger ledger = ledger_start(request, classes, err);
    struct map latest_at_address = {0}, by_state = {0};
    bool ok = ledger_read(&ledger, use->rank);
    const struct allocation *all = ledger.items.items;
    for (uint32_t i = 0; ok && i < ledger.items.count; i++) {
        if (all[i].device != use->device)
            continue;
        map_put(&latest_at_address, (uint64_t)all[i].address, i);
        if (all[i].time >= use->time && all[i].allocated == use->peak)
            break;
    }
    for (uint32_t i = 0; ok && i < ledger.items.count; i++) {
        struct label place;
        uint32_t module;
        if (all[i].bytes <= 0 || map_get(&latest_at_address, (uint64_t)all[i].address) != i)
            continue;
        ok = locate(&ledger, &all[i], &place, &module);
        if (ok)
            add_holding(holdings, &by_state, all[i].bytes, place);
    }
    ARRAY_SORT(holdings, compare_most_bytes_first);
    map_free(&latest_at_address);
    map_free(&by_state);
    ledger_free(&ledger);
    return ok;
}
