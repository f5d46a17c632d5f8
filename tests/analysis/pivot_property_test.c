/* Every table of random windows, in every view, equals a brute-force sum to the nanosecond. */
#include "support/random_trace.h"

#include "layup/analysis/pivot.h"

#include <inttypes.h>
#include <stdio.h>

enum dimension { BIN, NODE, RANK, THREAD, CPU, TYPE, CATEGORY, ALL, NOTHING };
enum { AXIS_COUNT = 8 * 8, TABLES_AT_ONCE = 12, LABEL_SIZE = 80 };

static const char *const dimension_names[] = {"bin", "node", "rank",     "thread",
                                              "cpu", "type", "category", "all"};
static const char *const measure_names[] = {"sum(duration)", "sum(inclusive)", "count"};

struct shape {
    enum dimension axes[2][2];
    size_t measure;
    char spec[LABEL_SIZE];
};

struct trial {
    struct model *model;
    struct analysis_request request;
    size_t bins;
    struct model_bin_sums *all_sums[MODEL_THREAD_LIMIT];
    struct names shown_rows; /* their labels */
    bool is_hidden[MODEL_STATES];
};

/* What one thread has of one kind in one bin. */
struct entry {
    const struct model_thread *thread;
    int kind;
    size_t bin;
};

static bool has(const enum dimension axis[2], enum dimension dimension)
{
    return axis[0] == dimension || axis[1] == dimension;
}

/* Appends one dimension's label, and gives its position in the order of labels. */
static int64_t add_part(const struct trial *trial, const enum dimension axis[2], size_t part,
                        struct entry entry, struct buffer *label)
{
    struct range window = trial->request.selection.window;
    int number = has(axis, NODE) ? entry.thread->number_in_node : entry.thread->number;
    int cpu = model_cpus[MODEL_CPU_OF(entry.kind)], category = MODEL_CATEGORY_OF(entry.kind);
    int64_t bin = (int64_t)entry.bin;
    int64_t end = window.from + (bin + 1) * range_length(window) / (int64_t)trial->bins;
    switch (axis[part]) {
    case BIN:
        buffer_add_string(label, format_seconds(end, 9).text);
        return bin;
    case NODE:
        buffer_printf(label, "n%d", entry.thread->node);
        return entry.thread->node;
    case RANK:
        buffer_printf(label, "%d", entry.thread->rank);
        return entry.thread->rank;
    case THREAD:
        buffer_printf(label, "%d", number);
        return number;
    case CPU:
        if (cpu == NO_CPU)
            buffer_add_string(label, "-");
        else
            buffer_printf(label, "%d", cpu);
        return cpu + 1;
    case TYPE:
        buffer_add_string(label, model_states[MODEL_STATE_OF(entry.kind)]);
        return MODEL_STATE_OF(entry.kind);
    case CATEGORY:
        buffer_add_string(label, category ? model_categories[category] : "-");
        return category;
    default:
        buffer_add_string(label, "all");
        return 0;
    }
}

static int64_t make_label(const struct trial *trial, const enum dimension axis[2],
                          struct entry entry, struct buffer *label)
{
    buffer_clear(label);
    int64_t position = add_part(trial, axis, 0, entry, label) * 1000;
    if (axis[1] == NOTHING)
        return position;
    buffer_add_byte(label, ':');
    return position + add_part(trial, axis, 1, entry, label);
}

/* A table's rows or columns, to be ticked off. */
struct listing {
    const enum dimension *axis;
    struct names labels;
    int64_t *positions; /* plus 1, and 0 for a label that nothing has called for */
    struct buffer label;
};

static struct listing listing_of(const enum dimension axis[2], const struct label *labels,
                                 size_t count)
{
    struct listing listing = {.axis = axis, .positions = xcalloc(count, sizeof(int64_t))};
    require(listing.positions);
    for (size_t i = 0; i < count; i++)
        require(names_add(&listing.labels, text_of(labels[i].text)) == i);
    return listing;
}

static uint32_t tick_one(const struct trial *trial, struct listing *listing, struct entry entry)
{
    int64_t position = make_label(trial, listing->axis, entry, &listing->label);
    uint32_t index = names_find(&listing->labels, buffer_text(&listing->label));
    if (index == NO_ID)
        test_stop(__FILE__, __LINE__, "the label %s is missing", buffer_string(&listing->label));
    listing->positions[index] = position + 1;
    return index;
}

/* A label that occurs is listed in every bin. */
static uint32_t tick(const struct trial *trial, struct listing *listing, struct entry entry)
{
    struct entry other = entry;
    other.bin = 0;
    if (has(listing->axis, BIN)) {
        make_label(trial, listing->axis, other, &listing->label);
        uint32_t first = names_find(&listing->labels, buffer_text(&listing->label));
        bool is_new = first == NO_ID || !listing->positions[first];
        for (; is_new && other.bin < trial->bins; other.bin++)
            tick_one(trial, listing, other);
    }
    return tick_one(trial, listing, entry);
}

static void finish_listing(const struct trial *trial, struct listing *listing, const char *spec)
{
    bool is_fixed = true;
    for (size_t part = 0; part < 2; part++)
        is_fixed &= listing->axis[part] == BIN || listing->axis[part] >= ALL;
    if (is_fixed)
        tick(trial, listing, (struct entry){trial->model->threads});
    for (size_t i = 0; i < listing->labels.texts.count; i++)
        if (listing->positions[i] <= (i ? listing->positions[i - 1] : 0))
            test_stop(__FILE__, __LINE__, "%s: %s is out of order or should not be listed", spec,
                      listing->labels.texts.items[i].data);
    names_free(&listing->labels);
    buffer_free(&listing->label);
    free(listing->positions);
}

static bool is_in_shown_row(const struct trial *trial, struct entry entry, struct buffer *label)
{
    static const enum dimension views[VIEW_COUNT][2] = {
        {RANK, NOTHING}, {RANK, THREAD}, {NODE, THREAD}, {NODE, CPU}, {NODE, NOTHING}};
    if (!trial->request.selection.rows)
        return true;
    make_label(trial, views[trial->request.selection.view], entry, label);
    return names_find(&trial->shown_rows, buffer_text(label)) != NO_ID;
}

static void add_thread(const struct trial *trial, const struct shape *shape, size_t thread,
                       struct listing listings[2], int64_t *sums)
{
    bool is_binned = has(shape->axes[0], BIN) || has(shape->axes[1], BIN);
    for (size_t i = 0; i < trial->bins * MODEL_KINDS; i++) {
        const struct model_bin_sums *bin = &trial->all_sums[thread][i];
        struct entry entry = {&trial->model->threads[thread], (int)(i % MODEL_KINDS),
                              i / MODEL_KINDS};
        if (!bin->is_present || !is_in_shown_row(trial, entry, &listings[0].label))
            continue;
        int state = MODEL_STATE_OF(entry.kind);
        bool counts = !trial->is_hidden[state] && !(is_binned && state == MODEL_RUNNING);
        uint32_t at[2] = {0};
        for (size_t axis = 0; axis < 2; axis++)
            if (counts || !has(shape->axes[axis], TYPE))
                at[axis] = tick(trial, &listings[axis], entry);
        int64_t amounts[] = {bin->exclusive, bin->inclusive, bin->count};
        if (counts)
            sums[at[0] * listings[1].labels.texts.count + at[1]] += amounts[shape->measure];
    }
}

static void check_table(const struct trial *trial, const struct shape *shape,
                        const struct table *table)
{
    struct listing listings[2] = {listing_of(shape->axes[0], table->rows, table->row_count),
                                  listing_of(shape->axes[1], table->columns, table->column_count)};
    size_t cells = table->row_count * table->column_count;
    int64_t *sums = xcalloc(cells, sizeof *sums);
    require(sums);
    for (size_t thread = 0; thread < trial->model->thread_count; thread++)
        add_thread(trial, shape, thread, listings, sums);
    for (size_t i = 0; i < cells; i++)
        if (table->values[i].integer != sums[i])
            test_stop(__FILE__, __LINE__, "%s at %s, %s: %" PRId64 ", not %" PRId64, shape->spec,
                      table->rows[i / table->column_count].text,
                      table->columns[i % table->column_count].text, table->values[i].integer,
                      sums[i]);
    finish_listing(trial, &listings[0], shape->spec);
    finish_listing(trial, &listings[1], shape->spec);
    free(sums);
}

/* The rows go through every dimension and pair in turn; the columns are random. */
static struct shape next_shape(uint64_t *seed)
{
    static size_t match;
    struct shape shape = {.measure = random_below(seed, COUNT_OF(measure_names))};
    char names[2][LABEL_SIZE / 3];
    for (size_t axis = 0; axis < 2; axis++) {
        size_t choice = axis == 0 ? match++ % AXIS_COUNT : random_below(seed, AXIS_COUNT);
        enum dimension first = choice / 8, second = choice % 8;
        bool is_pair = first != second && (axis == 0 || random_below(seed, 2));
        shape.axes[axis][0] = first;
        shape.axes[axis][1] = is_pair ? second : NOTHING;
        snprintf(names[axis], sizeof names[axis], "%s%s%s", dimension_names[first],
                 is_pair ? ":" : "", is_pair ? dimension_names[second] : "");
    }
    snprintf(shape.spec, sizeof shape.spec, "%s/%s/%s", names[0], names[1],
             measure_names[shape.measure]);
    return shape;
}

static void check_tables(struct trial *trial)
{
    struct shape shapes[TABLES_AT_ONCE] = {
        {{{BIN, NOTHING}, {NODE, NOTHING}}},  {{{NODE, THREAD}, {TYPE, NOTHING}}},
        {{{TYPE, NOTHING}, {NODE, THREAD}}},  {{{NODE, NOTHING}, {TYPE, NOTHING}}},
        {{{TYPE, NOTHING}, {NODE, NOTHING}}}, {{{NODE, NOTHING}, {CPU, NOTHING}}}};
    const char *specs[TABLES_AT_ONCE];
    for (size_t i = 0; i < TABLES_AT_ONCE; i++) {
        if (i < STANDARD_TABLE_COUNT)
            snprintf(shapes[i].spec, LABEL_SIZE, "%s", standard_tables[i]);
        else
            shapes[i] = next_shape(&trial->model->seed);
        specs[i] = shapes[i].spec;
    }
    struct table *tables[TABLES_AT_ONCE];
    struct error err;
    require_ok(pivot_compute(&trial->request, specs, TABLES_AT_ONCE, tables, &err), &err);
    for (size_t i = 0; i < TABLES_AT_ONCE; i++) {
        check_table(trial, &shapes[i], tables[i]);
        table_free(tables[i]);
    }
}

static void check_window(struct model *model, enum view view)
{
    uint64_t *seed = &model->seed;
    struct range window = model_random_window(model);
    size_t bins = random_below(seed, 12) ? 1 + random_below(seed, 5) : 0;
    struct trial trial = {
        .model = model,
        .request = {model->store, {window, view}, 1 + random_below(seed, 3), NULL, bins, 9},
        .bins = MIN(bins ? bins : 50, (size_t)MAX(range_length(window), 1))};

    bool rows[MODEL_THREAD_LIMIT] = {0}, hidden[MODEL_STATES] = {0};
    const struct rows *all = &model->trace->rows[view];
    require(all->count <= COUNT_OF(rows) && model->trace->state_count <= COUNT_OF(hidden));
    for (size_t i = 0; i < all->count; i++) {
        rows[i] = random_below(seed, 3) > 0;
        if (rows[i])
            names_add(&trial.shown_rows, text_of(all->items[i].label));
    }
    trial.request.selection.rows = random_below(seed, 2) ? rows : NULL;
    size_t state = random_below(seed, 2 * MODEL_STATES);
    if (state < MODEL_STATES && trace_find_state(model->trace, model_states[state]) != NO_ID) {
        hidden[trace_find_state(model->trace, model_states[state])] = trial.is_hidden[state] = true;
        trial.request.selection.hidden_states = hidden;
    }

    for (size_t i = 0; i < model->thread_count; i++)
        trial.all_sums[i] = model_bin_sums(model, i, window, trial.bins);
    check_tables(&trial);
    for (size_t i = 0; i < model->thread_count; i++)
        free(trial.all_sums[i]);
    names_free(&trial.shown_rows);
}

static void tables_equal_brute_force(void **state)
{
    static const size_t sizes[] = {2, 3, 5, 10, 20, 40, 80, 300, 2500, 4000, 7000, 14000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct model *model = model_new(100 + i, sizes[i]);
        for (size_t window = 0; window < 3 * VIEW_COUNT; window++)
            check_window(model, window % VIEW_COUNT);
        model_free(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables_equal_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
