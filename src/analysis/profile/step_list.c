#include "step_list.h"
#include "analysis/core/in_view.h"
#include "step_work.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

/* A slow step is beyond the median both by this share and by this many median deviations. */
enum { SLOW_PERCENT = 30, SLOW_DEVIATIONS = 6, FEWEST_STEPS_TO_JUDGE = 3 };

static bool number_in_name(const char *name, int64_t *number)
{
    const char *mark = strrchr(name, '#');
    return mark && is_digit(mark[1]) && parse_integer(text_of(mark + 1), number);
}

struct text step_family(const char *name)
{
    int64_t number;
    return number_in_name(name, &number) ? (struct text){name, (size_t)(strrchr(name, '#') - name)}
                                         : text_of(name);
}

const char *step_name(const struct trace *trace, const struct step *step, struct arena *arena)
{
    if (step->longest.state == NO_ID)
        return arena_printf(arena, "step %" PRId64, step->number);
    const char *name = trace->states[step->longest.state].name;
    int64_t number;
    return number_in_name(name, &number) ? arena_copy(arena, text_of(name))
                                         : arena_printf(arena, "%s #%" PRId64, name, step->number);
}

struct numbering {
    const struct trace *trace;
    struct range window;
    int64_t count, previous_end;
    step_visitor *visit;
    void *context;
};

static bool number_steps(void *context, const struct interval *intervals, size_t count)
{
    struct numbering *run = context;
    for (const struct interval *step = intervals; step < intervals + count; step++) {
        const struct kind *kind = &run->trace->kinds[step->kind];
        if (step->end <= run->previous_end || kind->flags & KIND_UNFINISHED)
            continue;
        run->previous_end = step->end;
        int64_t number = ++run->count;
        if (step->end <= run->window.from && step->begin < run->window.from)
            continue;
        number_in_name(run->trace->states[kind->state].name, &number);
        if (!run->visit(run->context, number, run->count == 1, kind->state,
                        (struct range){step->begin, step->end}))
            return false;
    }
    return true;
}

bool step_scan(const struct step_list *list, struct store_reader *reader, uint32_t thread,
               step_visitor *visit, void *context, struct error *err)
{
    struct range window = list->request->selection.window;
    const int64_t *edges = list->guide.inferred.edges.items;
    for (size_t i = 1; i < list->guide.inferred.edges.count && edges[i - 1] < window.to; i++)
        if (edges[i] > window.from &&
            !visit(context, (int64_t)i, i == 1, NO_ID, (struct range){edges[i - 1], edges[i]}))
            break;
    if (list->guide.inferred.edges.count)
        return true;

    struct numbering numbering = {store_trace(list->request->store), window, 0, -1, visit, context};
    /* From the start, so that a step has the same number in every window. */
    struct scan scan = {thread,
                        {MIN(0, window.from), window.to},
                        list->guide.kinds,
                        .exclusive = EXCLUSIVE_UNWANTED};
    return store_scan(reader, &scan, number_steps, &numbering, err);
}

struct gathering {
    struct step_list *list;
    struct devices devices;
    struct map index_of_number;
    pthread_mutex_t lock;
};

struct rank_steps {
    uint32_t thread;
    ARRAY(struct step) steps;
    bool is_cut;
};

static bool keep_step(void *context, int64_t number, bool is_first, uint32_t state,
                      struct range time)
{
    struct rank_steps *own = context;
    int64_t length = range_length(time);
    struct label where = {"", state, own->thread, time};
    own->is_cut = own->steps.count == STEP_LIMIT;
    if (!own->is_cut)
        ARRAY_PUSH(&own->steps, (struct step){number, 1, length, length, where, time.from, time.to,
                                              is_first, false, length, -1});
    return !own->is_cut;
}

static void merge_step(struct gathering *gathering, const struct step *own)
{
    struct step_list *list = gathering->list;
    uint32_t index = map_get(&gathering->index_of_number, (uint64_t)own->number);
    if (index == NO_ID) {
        ARRAY_PUSH(&list->steps, *own);
        map_put(&gathering->index_of_number, (uint64_t)own->number,
                (uint32_t)list->steps.count - 1);
        return;
    }
    struct step *step = &list->steps.items[index];
    step->rank_count++;
    step->shortest = MIN(step->shortest, own->shortest);
    step->total = sum_add(step->total, own->total);
    step->earliest = MIN(step->earliest, own->earliest);
    step->latest = MAX(step->latest, own->latest);
    step->is_first |= own->is_first;
    step->host = MAX(step->host, own->host);
    step->device = MAX(step->device, own->device);
    if (own->total > step_length(step) ||
        (own->total == step_length(step) && own->longest.thread < step->longest.thread))
        step->longest = own->longest;
}

static bool gather_rank(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    (void)worker;
    struct gathering *gathering = context;
    struct step_list *list = gathering->list;
    struct rank_steps own = {.thread = list->guide.inferred.edges.count
                                           ? list->guide.inferred.thread
                                           : list->guide.threads.items[item]};
    bool ok = step_scan(list, reader, own.thread, keep_step, &own, err);
    if (ok && own.steps.count && gathering->devices.all.count && !list->guide.inferred.edges.count)
        ok = steps_add_device_work(&gathering->devices, reader, own.steps.items, own.steps.count,
                                   &list->streams[item], err);
    pthread_mutex_lock(&gathering->lock);
    list->is_cut |= own.is_cut;
    for (size_t i = 0; i < own.steps.count; i++)
        merge_step(gathering, &own.steps.items[i]);
    pthread_mutex_unlock(&gathering->lock);
    free(own.steps.items);
    return ok;
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(((const struct step *)a)->number, ((const struct step *)b)->number);
}

static int64_t median_distance(const struct step_list *list, int64_t origin, int64_t *scratch)
{
    for (size_t i = 0; i < list->steps.count; i++)
        scratch[i] = llabs(step_length(&list->steps.items[i]) - origin);
    qsort(scratch, list->steps.count, sizeof *scratch, compare_times);
    return scratch[(list->steps.count - 1) / 2];
}

static void judge(struct step_list *list)
{
    int64_t *scratch = xcalloc(list->steps.count, sizeof *scratch);
    int64_t median = median_distance(list, 0, scratch);
    int64_t deviation = median_distance(list, median, scratch);
    free(scratch);
    for (size_t i = 0; i < list->steps.count; i++) {
        struct step *step = &list->steps.items[i];
        int64_t beyond = step_length(step) - median;
        if (beyond == 0)
            list->median = step;
        step->is_slow = list->steps.count >= FEWEST_STEPS_TO_JUDGE &&
                        beyond > scale_down(median, SLOW_PERCENT, 100) &&
                        beyond / SLOW_DEVIATIONS >= deviation;
    }
}

bool step_list_compute(struct step_list *list, const struct analysis_request *request,
                       const struct classes *classes, enum step_source source, struct error *err)
{
    *list = (struct step_list){.request = request, .classes = classes};
    struct gathering gathering = {.list = list, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct analysis_request whole = {request->store,
                                     .selection.window = {0, store_trace(request->store)->span}};
    devices_find(&gathering.devices, &whole, classes);
    bool ok = step_guide_start(&list->guide, request, classes, source, err);
    list->streams = xcalloc(list->guide.threads.count, sizeof *list->streams);
    memset(list->streams, 0xff, list->guide.threads.count * sizeof *list->streams);
    ok = ok && store_run(request->store, request->jobs, request->cancel,
                         list->guide.inferred.edges.count ? 1 : list->guide.threads.count,
                         gather_rank, &gathering, err);
    map_free(&gathering.index_of_number);
    devices_free(&gathering.devices);
    ARRAY_SORT(&list->steps, compare_numbers);
    if (ok && list->steps.count)
        judge(list);
    return ok;
}

void step_list_free(struct step_list *list)
{
    step_guide_free(&list->guide);
    free(list->steps.items);
    free(list->streams);
    *list = (struct step_list){0};
}

bool step_numbered(const struct analysis_request *request, const struct classes *classes,
                   int64_t number, struct step_place *place, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct analysis_request whole = *request;
    whole.selection.window = (struct range){0, trace->span};
    struct step_list list = {0};
    bool ok = step_list_compute(&list, &whole, classes, STEPS_MARKED_OR_INFERRED, err);
    const struct step *steps = list.steps.items, wanted = {.number = number};
    const struct step *step =
        ok && steps ? bsearch(&wanted, steps, list.steps.count, sizeof wanted, compare_numbers)
                    : NULL;
    if (step) {
        *place = (struct step_place){true,
                                     step->longest.thread,
                                     {step->earliest, MAX(step->latest, step->earliest + 1)},
                                     ""};
        snprintf(place->name, sizeof place->name, "Step %" PRId64, number);
    } else if (ok && steps) {
        ok = fail_as(err, ERROR_USAGE,
                     "there is no step %" PRId64 "; choose one from %" PRId64 " to %" PRId64,
                     number, steps[0].number, steps[list.steps.count - 1].number);
    } else if (ok) {
        ok = fail_as(
            err, ERROR_USAGE,
            "no steps were found; name the state that is one iteration with --step PATTERN");
    }
    step_list_free(&list);
    return ok;
}
