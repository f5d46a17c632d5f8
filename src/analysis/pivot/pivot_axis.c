#include "pivot_axis.h"

#include <stdio.h>

#define UNKNOWN_LABEL "-"

/* ---- Order ---- */

static const char *thread_label(const struct thread *thread, enum thread_numbering numbering)
{
    return numbering == NUMBERED_IN_NODE ? thread->label_in_node : thread->label;
}

struct labelled {
    const char *label;
    uint32_t id;
};

static int compare_labelled(const void *left, const void *right)
{
    const struct labelled *a = left, *b = right;
    return natural_compare(a->label, b->label);
}

static uint32_t *order_threads(const struct trace *trace, enum thread_numbering numbering)
{
    uint32_t *order = xcalloc(trace->thread_count, sizeof *order);
    struct labelled *sorted = xcalloc(trace->thread_count, sizeof *sorted);
    for (uint32_t i = 0; i < trace->thread_count; i++)
        sorted[i] = (struct labelled){thread_label(&trace->threads[i], numbering), i};
    qsort(sorted, trace->thread_count, sizeof *sorted, compare_labelled);
    for (uint32_t i = 0, position = 0; i < trace->thread_count; i++) {
        position += i > 0 && strcmp(sorted[i - 1].label, sorted[i].label) != 0;
        order[sorted[i].id] = position;
    }
    free(sorted);
    return order;
}

void pivot_scope_free(struct pivot_scope *scope)
{
    for (size_t i = 0; i < NUMBERING_COUNT; i++)
        free(scope->thread_order[i]);
}

/* The trace keeps nodes, ranks, states and categories in the order in which tables list them. */
static uint32_t order_along(const struct axis *axis, size_t part, struct axis_item item)
{
    const struct trace *trace = axis->scope->trace;
    uint32_t thread = item.thread, kind = item.kind;
    switch (axis->spec.parts[part]) {
    case DIMENSION_NODE:
        return trace->threads[thread].node;
    case DIMENSION_RANK:
        return trace->threads[thread].rank;
    case DIMENSION_THREAD:
        return axis->scope->thread_order[axis->numbering][thread];
    case DIMENSION_CPU:
        return (uint32_t)(trace->kinds[kind].cpu - NO_CPU);
    case DIMENSION_TYPE:
        return trace->kinds[kind].state;
    case DIMENSION_CATEGORY:
        return trace->kinds[kind].category;
    case DIMENSION_ATTRIBUTE:
        return names_find(&axis->values[part], item.values[part]);
    default:
        return 0;
    }
}

static uint64_t key_of(const uint32_t order[2])
{
    return (uint64_t)order[0] << 32 | order[1];
}

/* ---- Places ---- */

static void add_entry(struct axis *axis, struct axis_entry entry)
{
    axis->latest = (uint32_t)axis->entries.count;
    ARRAY_PUSH(&axis->entries, entry);
    map_put(&axis->entry_of_key, key_of(entry.order), axis->latest);
}

static bool depends_on_intervals(enum dimension dimension)
{
    return dimension != DIMENSION_NONE && dimension != DIMENSION_BIN && dimension != DIMENSION_ALL;
}

void axis_start(struct axis *axis, struct axis_spec spec, struct pivot_scope *scope)
{
    *axis = (struct axis){
        .scope = scope,
        .spec = spec,
        .numbering = axis_has(&spec, DIMENSION_NODE) ? NUMBERED_IN_NODE : NUMBERED_IN_RANK,
        .bins = axis_has(&spec, DIMENSION_BIN) ? scope->bins : 1,
        .latest = NO_ID,
    };
    uint32_t **order = &scope->thread_order[axis->numbering];
    if (axis_has(&spec, DIMENSION_THREAD) && !*order)
        *order = order_threads(scope->trace, axis->numbering);
    /* The bins, and `all`, are listed even for a window that holds nothing. */
    if (!depends_on_intervals(spec.parts[0]) && !depends_on_intervals(spec.parts[1]))
        add_entry(axis, (struct axis_entry){.thread = NO_ID, .kind = NO_ID});
}

void axis_place(struct axis *axis, struct axis_item item, size_t *place)
{
    for (size_t part = 0; part < 2; part++)
        if (axis->spec.parts[part] == DIMENSION_ATTRIBUTE)
            names_add(&axis->values[part], item.values[part]);
    struct axis_entry wanted = {
        {order_along(axis, 0, item), order_along(axis, 1, item)}, item.thread, item.kind};
    uint64_t key = key_of(wanted.order);
    if (axis->latest == NO_ID || key_of(axis->entries.items[axis->latest].order) != key) {
        axis->latest = map_get(&axis->entry_of_key, key);
        if (axis->latest == NO_ID)
            add_entry(axis, wanted);
    }
    struct axis_entry *entry = &axis->entries.items[axis->latest];
    entry->thread = MIN(entry->thread, item.thread);
    *place = axis->latest * axis->bins + (axis->bins > 1 ? item.bin : 0);
}

bool axis_find(const struct axis *axis, struct axis_item item, size_t *place)
{
    uint32_t order[2] = {order_along(axis, 0, item), order_along(axis, 1, item)};
    uint32_t entry = map_get(&axis->entry_of_key, key_of(order));
    *place = entry * axis->bins + (axis->bins > 1 ? item.bin : 0);
    return entry != NO_ID;
}

/* ---- Labels ---- */

static struct range bin_range(const struct pivot_scope *scope, size_t bin)
{
    return (struct range){range_edge(scope->window, bin, scope->bins),
                          range_edge(scope->window, bin + 1, scope->bins)};
}

/* The text may lie in `scratch`. */
static const char *part_text(const struct axis *axis, size_t part, const struct axis_entry *entry,
                             size_t bin, struct short_text *scratch)
{
    const struct trace *trace = axis->scope->trace;
    uint32_t order = entry->order[part];
    switch (axis->spec.parts[part]) {
    case DIMENSION_BIN:
        *scratch = format_seconds(bin_range(axis->scope, bin).to, axis->scope->digits);
        return scratch->text;
    case DIMENSION_NODE:
        return trace->nodes[order].label;
    case DIMENSION_RANK:
        return trace->ranks[order].label;
    case DIMENSION_THREAD:
        return thread_label(&trace->threads[entry->thread], axis->numbering);
    case DIMENSION_CPU:
        snprintf(scratch->text, sizeof scratch->text, "%d", (int)trace->kinds[entry->kind].cpu);
        return trace->kinds[entry->kind].cpu == NO_CPU ? UNKNOWN_LABEL : scratch->text;
    case DIMENSION_TYPE:
        return trace->states[order].name;
    case DIMENSION_CATEGORY:
        return order == 0 ? UNKNOWN_LABEL : trace->categories[order];
    case DIMENSION_ATTRIBUTE:
        return axis->values[part].texts.items[order].size
                   ? axis->values[part].texts.items[order].data
                   : UNKNOWN_LABEL;
    case DIMENSION_ALL:
        return "all";
    default:
        return "";
    }
}

static struct label label_at(const struct axis *axis, size_t place, struct arena *arena)
{
    const struct axis_entry *entry = &axis->entries.items[place / axis->bins];
    size_t bin = place % axis->bins;
    struct axis_spec spec = axis->spec;
    struct short_text scratch[2];
    const char *first = part_text(axis, 0, entry, bin, &scratch[0]);
    const char *second = part_text(axis, 1, entry, bin, &scratch[1]);

    struct label label = {.state = NO_ID, .thread = NO_ID};
    label.text = spec.parts[1] == DIMENSION_NONE ? arena_copy(arena, text_of(first))
                                                 : arena_printf(arena, "%s:%s", first, second);
    if (axis_has(&spec, DIMENSION_TYPE))
        label.state = trace_state_of(axis->scope->trace, entry->kind);
    if (axis_has(&spec, DIMENSION_NODE) || axis_has(&spec, DIMENSION_RANK) ||
        axis_has(&spec, DIMENSION_THREAD) || axis_has(&spec, DIMENSION_CPU))
        label.thread = entry->thread;
    if (axis_has(&spec, DIMENSION_BIN))
        label.time = bin_range(axis->scope, bin);
    return label;
}

/* Returns the position of each value in natural order, which the caller frees. */
static uint32_t *order_values(const struct names *values)
{
    size_t count = values->texts.count;
    uint32_t *order = xcalloc(count, sizeof *order);
    struct labelled *sorted = xcalloc(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (struct labelled){values->texts.items[i].data, i};
    qsort(sorted, count, sizeof *sorted, compare_labelled);
    for (uint32_t i = 0; i < count; i++)
        order[sorted[i].id] = i;
    free(sorted);
    return order;
}

static uint64_t key_at(const struct axis *axis, size_t place, uint32_t *const value_order[2])
{
    const struct axis_entry *entry = &axis->entries.items[place / axis->bins];
    uint32_t order[2];
    for (size_t part = 0; part < 2; part++)
        order[part] = axis->spec.parts[part] == DIMENSION_BIN ? (uint32_t)(place % axis->bins)
                      : axis->spec.parts[part] == DIMENSION_ATTRIBUTE
                          ? value_order[part][entry->order[part]]
                          : entry->order[part];
    return key_of(order);
}

struct keyed_place {
    uint64_t key;
    size_t place;
};

static int compare_keyed(const void *left, const void *right)
{
    const struct keyed_place *a = left, *b = right;
    return COMPARE(a->key, b->key);
}

size_t *axis_write_labels(const struct axis *axis, struct label *labels, struct arena *arena)
{
    size_t count = axis_size(axis);
    struct keyed_place *sorted = xcalloc(count, sizeof *sorted);
    size_t *places = xcalloc(count, sizeof *places);
    uint32_t *value_order[2] = {order_values(&axis->values[0]), order_values(&axis->values[1])};
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct keyed_place){key_at(axis, i, value_order), i};
    free(value_order[0]);
    free(value_order[1]);
    qsort(sorted, count, sizeof *sorted, compare_keyed);
    for (size_t i = 0; i < count; i++) {
        places[i] = sorted[i].place;
        labels[i] = label_at(axis, places[i], arena);
    }
    free(sorted);
    return places;
}

void axis_free(struct axis *axis)
{
    names_free(&axis->values[0]);
    names_free(&axis->values[1]);
    map_free(&axis->entry_of_key);
    free(axis->entries.items);
}
