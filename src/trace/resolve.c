/* From a catalog to a trace: names, clocks and counters here, the rest in the files beside. */
#include "resolve.h"

static void resolve_names(struct resolving *resolving)
{
    const struct catalog *catalog = resolving->catalog;
    struct trace *trace = &resolving->out->trace;
    struct source *sources = KEPT(resolving, catalog->sources.count, struct source);
    struct state *states = KEPT(resolving, catalog->states.count, struct state);
    const char **categories = KEPT(resolving, catalog->categories.count, const char *);
    struct kind *kinds = KEPT(resolving, catalog->kinds.count, struct kind);
    uint64_t *kind_intervals = KEPT(resolving, catalog->kinds.count, uint64_t);
    int64_t *largest_kind = SCRATCH(resolving, catalog->states.count, int64_t);

    for (size_t i = 0; i < catalog->sources.count; i++)
        sources[i] =
            (struct source){catalog->sources.items[i].path, catalog->sources.items[i].format,
                            catalog->sources.items[i].failure};
    for (size_t i = 0; i < catalog->states.count; i++)
        states[i] = (struct state){.name = catalog->states.items[i].text,
                                   .colour = catalog->states.items[i].colour};
    for (size_t i = 0; i < catalog->categories.count; i++)
        categories[i] = catalog->categories.items[i].text;
    for (size_t i = 0; i < catalog->kinds.count; i++) {
        const struct catalog_kind *entry = &catalog->kinds.items[i];
        struct state *state = &states[entry->kind.state];
        int64_t *largest = &largest_kind[entry->kind.state];
        kinds[i] = entry->kind;
        kind_intervals[i] = (uint64_t)entry->count;
        if (entry->exclusive > *largest ||
            (entry->exclusive == *largest && entry->kind.category > state->category)) {
            *largest = entry->exclusive;
            state->category = entry->kind.category;
        }
        state->exclusive = sum_add(state->exclusive, entry->exclusive);
        state->count += (uint64_t)entry->count;
    }

    trace->sources = sources;
    trace->source_count = catalog->sources.count;
    trace->states = states;
    trace->state_count = catalog->states.count;
    trace->categories = categories;
    trace->category_count = catalog->categories.count;
    trace->kinds = kinds;
    trace->kind_intervals = kind_intervals;
    trace->kind_count = catalog->kinds.count;
    trace->tables = (const struct table *const *)catalog->tables.items;
    trace->table_count = catalog->tables.count;
    for (uint32_t i = 0; i < trace->state_count; i++)
        states[i].shown_name = states[i].name[0] != '~' && state_is_sampled(trace, i)
                                   ? arena_printf(&resolving->out->arena, "~%s", states[i].name)
                                   : states[i].name;
}

/* For each process, what to add to its times. A sum that does not fit is caught by take_in(). */
static int64_t *line_up_processes(struct resolving *resolving, enum alignment alignment)
{
    const struct catalog *catalog = resolving->catalog;
    int64_t *starts = SCRATCH(resolving, catalog->sources.count, int64_t);
    int64_t *shifts = SCRATCH(resolving, catalog->processes.count, int64_t);
    for (size_t i = 0; i < catalog->sources.count; i++)
        starts[i] = INT64_MAX;

    int64_t zero = INT64_MAX;
    for (size_t i = 0; i < catalog->threads.count; i++) {
        const struct catalog_thread *thread = &catalog->threads.items[i];
        const struct catalog_process *process = &catalog->processes.items[thread->process];
        if (!thread->interval_count)
            continue;
        int64_t clock = catalog->sources.items[process->source].clock + process->correction;
        starts[process->source] = MIN(starts[process->source], thread->life.from);
        zero = MIN(zero, clock + thread->life.from);
    }
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct catalog_process *process = &catalog->processes.items[i];
        int64_t clock = catalog->sources.items[process->source].clock + process->correction;
        bool starts_at_zero = alignment == ALIGN_START && starts[process->source] != INT64_MAX;
        shifts[i] = starts_at_zero ? -starts[process->source]
                                   : sum_add(clock, zero == INT64_MAX ? 0 : -zero);
    }
    return shifts;
}

/* Moves a range to trace time, and widens the trace's extent to hold it. */
static struct range take_in(struct trace *trace, struct range range, int64_t shift)
{
    struct range moved = {sum_add(range.from, shift), sum_add(range.to, shift)};
    trace->extent.from = MIN(trace->extent.from, moved.from);
    trace->extent.to = MAX(trace->extent.to, MAX(moved.from, moved.to));
    return moved;
}

static void resolve_times(struct resolving *resolving, const int64_t *shifts)
{
    struct trace *trace = &resolving->out->trace;
    for (size_t i = 0; i < trace->all_thread_count; i++) {
        const struct catalog_thread *from =
            &resolving->catalog->threads.items[resolving->out->thread_origins[i]];
        struct thread *thread = &resolving->threads[i];
        thread->shift = shifts[from->process];
        if (thread->interval_count)
            thread->life = take_in(trace, from->life, thread->shift);
        if (thread->instant_count || thread->arrow_end_count)
            take_in(trace, from->extent, thread->shift);
        thread->first_interval_id = trace->interval_count;
        trace->span = MAX(trace->span, thread->life.to);
        trace->interval_count += thread->interval_count;
        trace->instant_count += thread->instant_count;
        trace->arrow_count += thread->arrow_end_count;
    }
    trace->arrow_count /= 2;
}

struct counter_entry {
    struct counter counter;
    const char *path, *process;
    uint32_t origin;
};

static int compare_counters(const void *a, const void *b)
{
    const struct counter_entry *x = a, *y = b;
    int order = COMPARE(x->counter.rank, y->counter.rank);
    order = order ? order : COMPARE(x->counter.thread, y->counter.thread);
    order = order ? order : natural_compare(x->counter.name, y->counter.name);
    order = order ? order : natural_compare(x->path, y->path);
    return order ? order : natural_compare(x->process, y->process);
}

static void resolve_counters(struct resolving *resolving, const int64_t *shifts)
{
    const struct catalog *catalog = resolving->catalog;
    struct resolved *out = resolving->out;
    struct counter_entry *entries =
        SCRATCH(resolving, catalog->counters.count, struct counter_entry);
    struct counter *counters = KEPT(resolving, catalog->counters.count, struct counter);
    out->counter_origins = KEPT(resolving, catalog->counters.count, uint32_t);

    size_t count = 0;
    for (uint32_t i = 0; i < catalog->counters.count; i++) {
        const struct catalog_counter *from = &catalog->counters.items[i];
        const struct catalog_process *process = &catalog->processes.items[from->process];
        if (!from->sample_count)
            continue;
        struct counter counter = {
            .name = from->name,
            .rank = resolving->out->process_ranks[from->process],
            .thread = from->thread == NO_ID ? NO_ID : out->thread_places[from->thread],
            .shift = shifts[from->process],
            .sample_count = from->sample_count,
            .least = from->least,
            .most = from->most,
        };
        entries[count++] = (struct counter_entry){
            counter, catalog->sources.items[process->source].path, process->id, i};
        take_in(&out->trace, from->extent, counter.shift);
        out->trace.sample_count += from->sample_count;
    }
    qsort(entries, count, sizeof *entries, compare_counters);
    for (size_t i = 0; i < count; i++) {
        counters[i] = entries[i].counter;
        out->counter_origins[i] = entries[i].origin;
    }
    out->trace.counters = counters;
    out->trace.counter_count = count;
}

bool catalog_resolve(const struct catalog *catalog, enum alignment alignment,
                     struct resolved *resolved, struct error *err)
{
    *resolved = (struct resolved){0};
    struct resolving resolving = {.catalog = catalog, .out = resolved};
    const int64_t *shifts = line_up_processes(&resolving, alignment);
    resolve_names(&resolving);
    resolve_threads(&resolving);
    resolve_rows(&resolving);
    resolve_counters(&resolving, shifts);
    resolve_times(&resolving, shifts);

    struct range extent = resolved->trace.extent;
    bool fits = extent.from >= -TIME_LIMIT && extent.to <= TIME_LIMIT;
    if (fits)
        resolve_warnings(&resolving);
    arena_free(&resolving.scratch);

    return fits || fail(err,
                        "%s%s: the trace spans more than 127 years; check --unit, or try --align "
                        "start if its files have unrelated clocks",
                        catalog->sources.items[0].path,
                        catalog->sources.count > 1 ? " and the other files" : "");
}

void resolved_free(struct resolved *resolved)
{
    arena_free(&resolved->arena);
}
