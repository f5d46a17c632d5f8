#include "band_list.h"

#include "layup/analysis/counters.h"
#include "thread_survey.h"

/* A closed row shows a few of its counters, unless that makes too many lines in the whole view. */
enum { CLOSED_ROW_COUNTERS = 2, CLOSED_VIEW_COUNTERS = 8 };

struct band_builder {
    const struct view_model *model;
    enum view view;
    struct band_list *band_list;
    ARRAY(struct band) bands;
    uint32_t *order; /* the shown rows, the pinned ones first */
    size_t pinned;
    uint32_t *first_counter, *next_counter; /* each row's, as a list that ends in NO_ID */
    size_t closed_counters;
};

static void take_row(struct band_builder *builder, uint32_t row)
{
    struct band_list *band_list = builder->band_list;
    if ((band_list->shown_rows && !band_list->shown_rows[row]) ||
        band_list->band_of_row[row] != NO_ID)
        return;
    band_list->band_of_row[row] = 0;
    builder->order[band_list->row_count++] = row;
}

static bool is_quiet(const struct band_builder *builder, uint32_t id)
{
    const struct view_model *model = builder->model;
    const struct row *row = &model->trace->rows[builder->view].items[id];
    return !model->options.shows_quiet_rows && !model->options.row_pattern && !model->where &&
           builder->view != VIEW_NODE_CPU && model->trace->thread_count <= 2 * TALL_BAND_LIMIT &&
           row->thread_count == 1 && thread_survey(model->document, row->threads[0]).is_quiet;
}

static void note_drawn_rows(struct band_list *band_list, size_t count)
{
    band_list->drawn_rows = xcalloc(count, sizeof *band_list->drawn_rows);
    for (size_t row = 0; row < count; row++)
        band_list->drawn_rows[row] = band_list->band_of_row[row] != NO_ID;
}

static void take_pins(struct band_builder *builder)
{
    const struct view_model *model = builder->model;
    struct band_list *list = builder->band_list;
    for (size_t i = 0; i < model->options.pin_count; i++) {
        struct row_id pin = model->options.pins[i];
        size_t count = model->trace->rows[pin.view].items[pin.row].thread_count;
        for (size_t k = 0; k < count && list->row_count < PIN_LIMIT; k++) {
            uint32_t row = pin_row_in(model->trace, pin, k, builder->view);
            if (row != NO_ID && (count == 1 || !is_quiet(builder, row)))
                take_row(builder, row);
        }
    }
    builder->pinned = list->pinned_row_count = list->row_count;
    memcpy(list->pinned_rows, builder->order, list->row_count * sizeof *builder->order);
}

static void order_rows(struct band_builder *builder, size_t count)
{
    const struct view_options *options = &builder->model->options;
    for (size_t row = 0; row < count; row++)
        builder->band_list->band_of_row[row] = NO_ID;
    take_pins(builder);

    bool is_sorted = options->sort.rows && options->sort.view == builder->view;
    const uint32_t *natural = builder->model->trace->rows[builder->view].screen_order;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = is_sorted ? row_order_at(&options->sort, i) : natural ? natural[i] : i;
        if (builder->band_list->band_of_row[row] == NO_ID && is_quiet(builder, row))
            builder->band_list->quiet_count++;
        else
            take_row(builder, row);
    }
    if (builder->band_list->quiet_count)
        note_drawn_rows(builder->band_list, count);
}

/* A rank's counter goes under one of its threads, and a counter of no rank under the first row. */
static uint32_t row_of_counter(const struct trace *trace, enum view view,
                               const struct counter *counter)
{
    uint32_t row = trace_row_of(trace, view, counter->thread, NO_CPU);
    if (row == NO_ID && counter->rank != NO_ID)
        row = trace_row_of(trace, view, counter_thread(trace, counter), NO_CPU);
    return row == NO_ID ? 0 : row;
}

static void list_counters(struct band_builder *builder, size_t row_count)
{
    const struct trace *trace = builder->model->trace;
    if (trace->counter_count == 0 || row_count == 0 || builder->view == VIEW_NODE_CPU ||
        builder->view == VIEW_NODE)
        return;
    builder->first_counter = xcalloc(row_count, sizeof *builder->first_counter);
    builder->next_counter = xcalloc(trace->counter_count, sizeof *builder->next_counter);
    for (size_t row = 0; row < row_count; row++)
        builder->first_counter[row] = NO_ID;

    const char *pattern = builder->model->options.counter_pattern;
    size_t owners = 0;
    for (uint32_t i = (uint32_t)trace->counter_count; i-- > 0;) {
        if (counter_match(pattern, trace->counters[i].name) == NO_ID)
            continue;
        builder->band_list->counter_width =
            MAX(builder->band_list->counter_width, text_columns(text_of(trace->counters[i].name)));
        uint32_t row = row_of_counter(trace, builder->view, &trace->counters[i]);
        /* A quiet stream must not take its device's memory with it. */
        const struct row *rows = trace->rows[builder->view].items;
        while (row > 0 && builder->band_list->band_of_row[row] == NO_ID &&
               share_device(&trace->threads[rows[row].threads[0]],
                            &trace->threads[rows[row - 1].threads[0]]))
            row--;
        owners +=
            builder->first_counter[row] == NO_ID && builder->band_list->band_of_row[row] != NO_ID;
        builder->next_counter[i] = builder->first_counter[row];
        builder->first_counter[row] = i;
    }
    builder->closed_counters =
        pattern ? SIZE_MAX : MIN(CLOSED_ROW_COUNTERS, CLOSED_VIEW_COUNTERS / MAX(owners, 1));
}

static void add_counters(struct band_builder *builder, size_t head)
{
    struct band band = {BAND_COUNTER, builder->bands.items[head].row, .thread = NO_ID};
    size_t left = builder->bands.items[head].is_open ? SIZE_MAX : builder->closed_counters;
    band.counter = builder->first_counter ? builder->first_counter[band.row] : NO_ID;
    for (; band.counter != NO_ID; band.counter = builder->next_counter[band.counter]) {
        const char *visited = builder->model->options.visited_counter;
        if (left ||
            (visited && strcmp(visited, builder->model->trace->counters[band.counter].name) == 0))
            ARRAY_PUSH(&builder->bands, band);
        else
            builder->bands.items[head].has_more_counters = true;
        left -= left > 0;
    }
}

/* Opens the latest band, if its thread's stack is to be shown. */
static void add_stack(struct band_builder *builder, uint32_t thread)
{
    const struct stack_plan *plan = view_model_open_stack(builder->model, thread);
    struct band *head = &builder->bands.items[builder->bands.count - 1];
    head->is_open = plan != NULL;
    struct band band = {BAND_STACK, head->row, .thread = thread};
    for (; plan && band.depth < plan->depth_count; band.depth++)
        for (; band.line < plan->first_line[band.depth + 1]; band.line++)
            ARRAY_PUSH(&builder->bands, band);
}

/* Marks the latest band as open, if its row is. */
static bool open_band(struct band_builder *builder, struct row_id id)
{
    const struct view_options *options = &builder->model->options;
    bool is_open =
        row_id_find(options->open_rows, options->open_row_count, id) < options->open_row_count;
    builder->bands.items[builder->bands.count - 1].is_open = is_open;
    return is_open;
}

/* Under the latest band, which shows a rank or a thread. */
static void add_threads(struct band_builder *builder, uint32_t head_row, const struct row *row)
{
    if (row->thread_count == 1) {
        add_stack(builder, row->threads[0]);
    } else if (open_band(builder, (struct row_id){VIEW_RANK, row->rank})) {
        for (size_t i = 0; i < row->thread_count; i++) {
            ARRAY_PUSH(&builder->bands,
                       (struct band){BAND_ROW, head_row, .thread = row->threads[i]});
            add_stack(builder, row->threads[i]);
        }
    }
}

static void add_contents(struct band_builder *builder, size_t head)
{
    const struct view_options *options = &builder->model->options;
    const struct trace *trace = builder->model->trace;
    uint32_t id = builder->bands.items[head].row;
    const struct row *row = &trace->rows[builder->view].items[id], *earlier = NULL;
    if (builder->view == VIEW_NODE_CPU || options->fit.lines ||
        options->open_stack_count + options->open_row_count == 0)
        return;
    if (builder->view != VIEW_NODE) {
        add_threads(builder, id, row);
    } else if (open_band(builder, (struct row_id){VIEW_NODE, id})) {
        for (size_t i = 0; i < row->thread_count; i++) {
            const struct row *rank =
                &trace->rows[VIEW_RANK].items[trace->threads[row->threads[i]].rank];
            if (rank == earlier)
                continue;
            ARRAY_PUSH(&builder->bands, (struct band){BAND_ROW, id, .thread = NO_ID, .rank = rank});
            add_threads(builder, id, rank);
            earlier = rank;
        }
    }
}

static const struct outlier_score *scores_of(const struct band_builder *builder)
{
    const struct view_options *options = &builder->model->options;
    return options->fit.view == builder->view ? options->fit.score : NULL;
}

/* A sort or a pin takes streams apart, and then no line could stand for them. */
static bool begins_device(const struct band_builder *builder, size_t place)
{
    const struct trace *trace = builder->model->trace;
    const struct row_order *sort = &builder->model->options.sort;
    const struct row *rows = trace->rows[builder->view].items;
    if (builder->view != VIEW_RANK_THREAD || place < builder->pinned ||
        (sort->rows && sort->view == builder->view))
        return false;
    const struct thread *own = &trace->threads[rows[builder->order[place]].threads[0]];
    return *own->device &&
           (place == builder->pinned ||
            !share_device(own, &trace->threads[rows[builder->order[place - 1]].threads[0]]));
}

static void add_rows(struct band_builder *builder)
{
    struct band_list *band_list = builder->band_list;
    for (size_t i = 0; i < band_list->row_count; i++) {
        if (begins_device(builder, i))
            ARRAY_PUSH(&builder->bands,
                       (struct band){BAND_DEVICE, builder->order[i], .thread = NO_ID});
        size_t head = builder->bands.count;
        struct band band = {BAND_ROW, builder->order[i], NO_ID, .is_pinned = i < builder->pinned};
        band.is_far = scores_of(builder) && scores_of(builder)[band.row].is_far;
        band_list->band_of_row[band.row] = (uint32_t)head;
        ARRAY_PUSH(&builder->bands, band);
        add_contents(builder, head);
        add_counters(builder, head);
        band_list->has_open_rows |= builder->bands.items[head].is_open;
        band_list->pinned_count = band.is_pinned ? builder->bands.count : band_list->pinned_count;
    }
}

/* Divides the rows at some places of the order evenly among lines, each of which shows its most
 * unusual row. */
static void share_lines(struct band_builder *builder, size_t first, size_t count, size_t lines)
{
    const struct outlier_score *score = scores_of(builder);
    for (size_t line = 0, at = first; line < lines; line++) {
        size_t end = first + (line + 1) * count / lines;
        struct band band = {BAND_ROW, builder->order[at], NO_ID, .members = (uint32_t)(end - at),
                            .is_pinned = end <= builder->pinned && count == lines};
        for (; at < end; at++) {
            uint32_t row = builder->order[at];
            builder->band_list->band_of_row[row] = (uint32_t)builder->bands.count;
            if (score && outscores(score[row], score[band.row]))
                band.row = row;
        }
        band.is_far = score && score[band.row].is_far;
        ARRAY_PUSH(&builder->bands, band);
    }
}

/* Pinned rows keep lines of their own, up to half of all, and so does the culprit. */
static void add_groups(struct band_builder *builder, size_t lines)
{
    const struct outlier_score *score = scores_of(builder);
    size_t count = builder->band_list->row_count, alone = MIN(builder->pinned, lines / 2);
    share_lines(builder, 0, alone, alone);
    lines -= alone;

    size_t culprit = alone;
    while (score && culprit < count && !score[builder->order[culprit]].is_culprit)
        culprit++;
    if (!score || culprit == count || lines < 3) {
        share_lines(builder, alone, count - alone, lines);
        return;
    }
    size_t before = culprit - alone, after = count - culprit - 1;
    size_t above =
        CLAMP((lines - 1) * before / (before + after), before > 0, lines - 1 - (after > 0));
    above = MAX(above, lines - 1 - MIN(after, lines - 1));
    share_lines(builder, alone, before, above);
    share_lines(builder, culprit, 1, 1);
    share_lines(builder, culprit + 1, after, lines - 1 - above);
}

static int levels_of(const struct band_builder *builder, const struct band *band)
{
    enum { COUNTER_LINES = 2 };
    const struct row *row = band_row(builder->model->trace, builder->view, band);
    if (band->kind != BAND_ROW)
        return band->kind == BAND_COUNTER ? COUNTER_LINES : 1;
    if (band->is_open || builder->view == VIEW_NODE_CPU || builder->bands.count > TALL_BAND_LIMIT ||
        builder->band_list->is_fitted || (band->thread == NO_ID && row->thread_count > 1))
        return 1;
    return thread_survey(builder->model->document,
                         band->thread == NO_ID ? row->threads[0] : band->thread)
        .depth;
}

void band_list_make(struct band_list *band_list, const struct view_model *model, enum view view)
{
    size_t count = model->trace->rows[view].count, lines = model->options.fit.lines;
    struct band_builder builder = {model, view, band_list,
                                   .order = xcalloc(count, sizeof *builder.order)};
    band_list->band_of_row = xcalloc(count, sizeof *band_list->band_of_row);
    ARRAY_RESERVE(&builder.bands, count + 1);
    order_rows(&builder, count);
    band_list->is_fitted = lines && band_list->row_count > lines;
    if (!lines)
        list_counters(&builder, count);
    if (band_list->is_fitted)
        add_groups(&builder, lines);
    else
        add_rows(&builder);
    for (size_t i = 0; i < builder.bands.count; i++)
        builder.bands.items[i].levels = levels_of(&builder, &builder.bands.items[i]);
    band_list->bands = builder.bands.items;
    band_list->count = builder.bands.count;
    free(builder.order);
    free(builder.first_counter);
    free(builder.next_counter);
}
