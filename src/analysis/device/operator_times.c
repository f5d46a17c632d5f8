#include "operator_times.h"

#include "analysis/core/in_view.h"
#include "call_site.h"
#include "layup/trace/attributes.h"

#include <math.h>
#include <pthread.h>

#define OPERATIONS_LIMIT 1e30 /* more means that the shapes are damaged */

struct gathering {
    const struct devices *devices;
    const uint8_t *roles;
    bool wants_shapes, has_stacks;
    struct operator_times *times;
    pthread_mutex_t lock;
};

/* The latest owner in one grouping, whose next work is no new call. */
struct owner {
    uint64_t id; /* of its interval, and of the pass; 0 for none */
    uint32_t row;
    bool is_product;
    uint32_t first_kind; /* of its work, where only the work names it */
};

/* Where the forward pass made the latest backward operator, which runs outside all modules. */
struct origin {
    struct launch_calls calls;
    uint64_t operator_id;
    struct arrow_point tail;
    struct call_site site;
};

struct device_operators {
    const struct gathering *gathering;
    struct launch_calls calls;
    struct origin origin;
    struct operator_times times;
    struct owner owners[GROUPING_COUNT];
    struct buffer name;
};

static uint32_t row_named(struct operator_list *list, struct text name)
{
    uint32_t row = names_add(&list->names, name);
    if (row == list->items.count)
        ARRAY_PUSH(&list->items, (struct operator_time){.name = list->names.texts.items[row].data,
                                                        .longest = {"", NO_ID, NO_ID, {0, 0}}});
    return row;
}

static void add_time(struct operator_time *sum, const struct operator_time *more)
{
    sum->device = sum_add(sum->device, more->device);
    sum->counted = sum_add(sum->counted, more->counted);
    sum->calls += more->calls;
    sum->kernels += more->kernels;
    sum->operations += more->operations;
    int order = COMPARE(range_length(more->longest.time), range_length(sum->longest.time));
    if (order > 0 || (order == 0 && more->longest.thread < sum->longest.thread))
        sum->longest = more->longest;
}

/* The product of a shape's lengths; its last two go to `inner`. 0 for less than a matrix. */
static double count_elements(struct text shape, double inner[2])
{
    double count = 1;
    size_t rank = 0;
    for (struct text item; attributes_next_item(&shape, &item); rank++) {
        inner[0] = inner[1];
        if (!parse_real(item, &inner[1]))
            return 0;
        count *= inner[1];
    }
    return rank < 2 ? 0 : count;
}

/* [..., m, k] by [..., k, n] takes 2mkn operations for each matrix. 0 for any other operator. */
static double count_operations(const char *name, struct text shapes)
{
    static const struct {
        const char *name;
        bool has_bias;
    } products[] = {{"aten::mm", false},
                    {"aten::bmm", false},
                    {"aten::_scaled_mm", false},
                    {"aten::_int_mm", false},
                    {"aten::addmm", true},
                    {"aten::addmm_", true},
                    {"aten::_addmm_activation", true},
                    {"aten::baddbmm", true},
                    {"aten::addbmm", true}};
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        struct text left, right;
        if (strcmp(name, products[i].name) != 0 ||
            (products[i].has_bias && !attributes_next_item(&shapes, &left)) ||
            !attributes_next_item(&shapes, &left) || !attributes_next_item(&shapes, &right))
            continue;
        double a[2] = {0}, b[2] = {0}, count = count_elements(left, a);
        count *= count_elements(right, b) > 0 && fabs(a[1] - b[0]) < 1 ? 2 * b[1] : 0;
        return count > 0 && count < OPERATIONS_LIMIT ? count : 0;
    }
    return 0;
}

/* "aten::mm [8,4] [4,2]", without the inputs that are no tensors. Empty without any. */
static struct text name_with_shapes(struct buffer *out, const char *name, struct text shapes)
{
    buffer_clear(out);
    for (struct text shape, length; attributes_next_item(&shapes, &shape);) {
        if (!text_trim(shape).size)
            continue;
        buffer_printf(out, "%s ", out->size ? "" : name);
        for (char joint = '['; attributes_next_item(&shape, &length); joint = ',')
            buffer_printf(out, "%c%.*s", joint, TEXT_ARGS(length));
        buffer_add_byte(out, ']');
    }
    return buffer_text(out);
}

static void begin_call(struct device_operators *own, enum grouping grouping, struct text name,
                       double operations)
{
    struct operator_list *list = &own->times.lists[grouping];
    struct owner *owner = &own->owners[grouping];
    owner->row = name.size ? row_named(list, name) : NO_ID;
    owner->is_product = operations > 0;
    if (!name.size)
        return;
    list->has_owners = true;
    list->items.items[owner->row].calls++;
    list->items.items[owner->row].operations += operations;
}

static uint64_t id_of(const struct trace *trace, uint32_t thread, const struct interval *interval)
{
    return trace->threads[thread].first_interval_id + interval->index + 1;
}

static bool keep_tail(void *context, const struct arrow *arrow, bool at_head)
{
    if (!at_head || arrow->type != ARROW_FLOW)
        return true;
    *(struct arrow_point *)context = arrow->tail;
    return false;
}

/* PyTorch draws a flow from each operator to its backward one. */
static bool find_origin(struct device_operators *own, uint32_t thread,
                        const struct interval *backward, struct error *err)
{
    struct origin *origin = &own->origin;
    uint64_t id = id_of(own->calls.trace, thread, backward);
    if (id == origin->operator_id)
        return true;
    origin->operator_id = id;
    origin->tail.thread = NO_ID;
    const struct host_call *call = NULL;
    bool ok =
        store_arrows(own->calls.reader, thread, (struct range){backward->begin, backward->end},
                     keep_tail, &origin->tail, err) &&
        host_call_at(&origin->calls, origin->tail.thread, origin->tail.time, &call, err);
    origin->site = call_site_of(own->gathering->roles, call);
    return ok;
}

static bool find_owner(struct device_operators *own, enum grouping grouping,
                       const struct work *work, const struct interval *interval, bool is_backward,
                       struct error *err)
{
    static const char *const lacks[] = {"(no operator)", "(no module)", "(no source line)"};
    const struct trace *trace = own->calls.trace;
    struct owner *owner = &own->owners[grouping];
    if (!interval) {
        const char *name = work->launcher == NO_ID ? "(no launch is recorded)" : lacks[grouping];
        *owner = (struct owner){.row = row_named(&own->times.lists[grouping], text_of(name))};
        if (grouping == BY_OPERATOR)
            own->owners[BY_SHAPE].row = NO_ID;
        return true;
    }
    uint64_t id =
        2 * id_of(trace, is_backward ? own->origin.tail.thread : work->launcher, interval) +
        is_backward;
    if (id == owner->id)
        return true;
    owner->id = id;
    const char *name = trace->states[trace_state_of(trace, interval->kind)].name;
    if (grouping != BY_OPERATOR) {
        buffer_clear(&own->name);
        buffer_add_text(&own->name, grouping == BY_MODULE ? module_class(name) : text_of(name));
        buffer_add_string(&own->name, is_backward ? " (backward)" : "");
        begin_call(own, grouping, buffer_text(&own->name), 0);
        return true;
    }
    struct detail detail = {0};
    if (own->gathering->wants_shapes && interval->detail &&
        !store_detail(own->calls.reader, work->launcher, interval->detail, &detail, err))
        return false;
    struct text shapes = attributes_find(detail.attributes, "Input Dims");
    if (!shapes.size) { /* emit_nvtx() */
        struct text quoted = attributes_find(detail.attributes, "sizes");
        attributes_next_item(&quoted, &shapes);
    }
    double operations = count_operations(name, shapes);
    begin_call(own, BY_OPERATOR, text_of(name), operations);
    begin_call(own, BY_SHAPE, name_with_shapes(&own->name, name, shapes), operations);
    return true;
}

/* XLA's kernels name their owner. The same kernel again must belong to another call. */
static bool take_named_owner(struct device_operators *own, enum grouping grouping,
                             const struct work *work, struct text attributes)
{
    struct text name = attributes_find(attributes, grouping == BY_MODULE ? "hlo_module" : "hlo_op");
    if (!name.size && grouping == BY_OPERATOR)
        name = attributes_find(attributes, "tf_op");
    if (!name.size || grouping == BY_LINE)
        return false;
    struct owner *owner = &own->owners[grouping];
    uint64_t id = text_hash(name, 0) | UINT64_C(1) << 63;
    if (id != owner->id || work->kind == owner->first_kind) {
        *owner = (struct owner){.id = id, .first_kind = work->kind};
        buffer_clear(&own->name);
        json_unescape(name, &own->name);
        begin_call(own, grouping, buffer_text(&own->name), 0);
    }
    own->owners[BY_SHAPE].row = NO_ID;
    return true;
}

static bool add_work(void *context, const struct work *work, struct error *err)
{
    static const enum site_part parts[] = {SITE_OPERATOR, SITE_MODULE, SITE_LINE};
    struct device_operators *own = context;
    const struct host_call *call;
    if (!host_call_at(&own->calls, work->launcher, work->launched, &call, err))
        return false;
    struct call_site site = call_site_of(own->gathering->roles, call);
    bool is_backward =
        own->gathering->has_stacks && site.outer_operator && !site.parts[SITE_MODULE];
    if (is_backward && !find_origin(own, work->launcher, site.outer_operator, err))
        return false;
    is_backward &= own->origin.tail.thread != NO_ID;
    if (is_backward) {
        site.parts[SITE_MODULE] = own->origin.site.parts[SITE_MODULE];
        site.parts[SITE_LINE] = own->origin.site.parts[SITE_LINE];
    }
    const struct trace *trace = own->calls.trace;
    struct detail detail = {0};
    if (work->detail &&
        source_has(&trace->sources[trace->threads[work->stream].source], TRAIT_NAMED_OWNERS) &&
        !store_detail(own->calls.reader, work->stream, work->detail, &detail, err))
        return false;
    int64_t length = range_length(work->time);
    struct label where = {"", trace_state_of(own->calls.trace, work->kind), work->stream,
                          work->time};
    own->times.total = sum_add(own->times.total, length);
    for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        if (grouping != BY_SHAPE && !take_named_owner(own, grouping, work, detail.attributes) &&
            !find_owner(own, grouping, work, site.parts[parts[grouping]],
                        is_backward && grouping != BY_OPERATOR, err))
            return false;
        const struct owner *owner = &own->owners[grouping];
        if (owner->row != NO_ID)
            add_time(&own->times.lists[grouping].items.items[owner->row],
                     &(struct operator_time){.device = length,
                                             .kernels = 1,
                                             .counted = owner->is_product ? length : 0,
                                             .longest = where});
    }
    return true;
}

static bool gather_device(void *context, unsigned worker, struct store_reader *reader, size_t item,
                          struct error *err)
{
    (void)worker;
    struct gathering *gathering = context;
    const struct devices *devices = gathering->devices;
    struct device_operators own = {gathering, .calls = {.trace = devices->trace, .reader = reader}};
    own.origin.calls = own.calls;
    bool ok =
        device_walk(devices, &devices->all.items[item], WALK_WINDOW, reader, add_work, &own, err);
    pthread_mutex_lock(&gathering->lock);
    gathering->times->total = sum_add(gathering->times->total, own.times.total);
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        struct operator_list *all = &gathering->times->lists[i], *list = &own.times.lists[i];
        all->has_owners |= list->has_owners;
        for (size_t k = 0; k < list->items.count; k++) {
            uint32_t row = row_named(all, list->names.texts.items[k]);
            add_time(&all->items.items[row], &list->items.items[k]);
        }
    }
    pthread_mutex_unlock(&gathering->lock);
    launch_calls_free(&own.calls);
    launch_calls_free(&own.origin.calls);
    operator_times_free(&own.times);
    buffer_free(&own.name);
    return ok;
}

static int compare_most_time_first(const void *a, const void *b)
{
    const struct operator_time *x = a, *y = b;
    return x->device != y->device ? COMPARE(y->device, x->device) : strcmp(x->name, y->name);
}

bool operator_times_compute(struct operator_times *times, const struct devices *devices,
                            bool wants_shapes, struct error *err)
{
    *times = (struct operator_times){0};
    if (devices->all.count == 0)
        return true;
    uint8_t *roles = site_roles(devices->trace, devices->classes);
    bool has_stacks = memchr(roles, SITE_LINE, devices->trace->kind_count) ||
                      memchr(roles, SITE_MODULE, devices->trace->kind_count);
    struct gathering gathering = {devices,    roles, wants_shapes,
                                  has_stacks, times, PTHREAD_MUTEX_INITIALIZER};
    bool ok = run_in_view(devices->request, devices->all.count, gather_device, &gathering, err);
    for (size_t i = 0; i < GROUPING_COUNT; i++)
        ARRAY_SORT(&times->lists[i].items, compare_most_time_first);
    free(roles);
    return ok;
}

void operator_times_free(struct operator_times *times)
{
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        names_free(&times->lists[i].names);
        free(times->lists[i].items.items);
    }
}
