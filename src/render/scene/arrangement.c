#include "layup/render/arrangement.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/counters.h"
#include "layup/analysis/search.h"
#include "layup/render/outliers.h"

struct arranger {
    struct analysis_request request;
    const struct trace *trace;
    struct view_options view_options;

    struct buffer *lacking;
    struct error *err;
};

void lacking_add(struct buffer *lacking, const char *option, struct text value)
{
    buffer_printf(lacking, "%s%s %.*s", lacking->size ? ", " : "", option, TEXT_ARGS(value));
}

/* After an option has failed: whether to go on without it. */
static bool pass_over(struct arranger *self, const char *option, const char *value)
{
    if (!self->lacking || self->err->kind != ERROR_USAGE) {
        error_prefix(self->err, "--%s: ", option);
        return false;
    }
    lacking_add(self->lacking, option, text_of(value));
    return true;
}

typedef bool row_action(struct arranger *self, enum view view, uint32_t row);

static uint32_t row_labelled(const struct trace *trace, enum view view, const char *label)
{
    for (uint32_t row = 0; row < trace->rows[view].count; row++)
        if (strcmp(trace->rows[view].items[row].label, label) == 0)
            return row;
    return NO_ID;
}

/* A label names just that row, even where it could be read as a pattern for more. Failing that,
 * "r3" is rank 3. */
static bool for_rows(struct arranger *self, const char *pattern, enum view view, row_action *act)
{
    uint32_t labelled = row_labelled(self->trace, view, pattern);
    if (labelled != NO_ID)
        return act(self, view, labelled);
    uint32_t rank = *pattern == 'r' ? row_labelled(self->trace, VIEW_RANK, pattern + 1) : NO_ID;
    if (rank != NO_ID)
        return act(self, VIEW_RANK, rank);
    size_t count;
    bool *matched = rows_matching(self->trace, view, pattern, &count);
    bool ok = count > 0 || fail_as(self->err, ERROR_USAGE, "'%s' matches none of the %s rows",
                                   pattern, view_name(view));
    for (uint32_t row = 0; ok && row < self->trace->rows[view].count; row++)
        ok = !matched[row] || act(self, view, row);
    free(matched);
    return ok;
}

static bool pin_row(struct arranger *self, enum view view, uint32_t row)
{
    struct view_options *view_options = &self->view_options;
    struct row_id pin = {view, row};
    if (row_id_find(view_options->pins, view_options->pin_count, pin) < view_options->pin_count)
        return true;
    if (view_options->pin_count == PIN_LIMIT)
        return fail_as(self->err, ERROR_USAGE, "at most %d rows can be pinned", PIN_LIMIT);
    view_options->pins[view_options->pin_count++] = pin;
    return true;
}

static bool has_room(struct arranger *self, size_t open_count)
{
    return open_count < OPEN_LIMIT ||
           fail_as(self->err, ERROR_USAGE, "at most %d rows can be open", OPEN_LIMIT);
}

static bool open_group(struct arranger *self, struct row_id id)
{
    struct view_options *options = &self->view_options;
    if (row_id_find(options->open_rows, options->open_row_count, id) < options->open_row_count)
        return true;
    if (!has_room(self, options->open_row_count))
        return false;
    options->open_rows[options->open_row_count++] = id;
    return true;
}

static bool open_stack(struct arranger *self, uint32_t thread)
{
    struct view_options *view_options = &self->view_options;
    for (size_t i = 0; i < view_options->open_stack_count; i++)
        if (view_options->open_stacks[i]->thread == thread)
            return true;
    if (!has_room(self, view_options->open_stack_count))
        return false;
    struct stack_plan *plan =
        stack_plan_new(self->request.store, thread, self->request.cancel, self->err);
    if (plan)
        view_options->open_stacks[view_options->open_stack_count++] = plan;
    return plan != NULL;
}

static bool open_row(struct arranger *self, enum view view, uint32_t index)
{
    const struct row *row = &self->trace->rows[view].items[index];
    if (self->request.selection.view == VIEW_NODE_CPU)
        return fail_as(self->err, ERROR_USAGE, "a cpu has no call stack; try another --view");
    /* What is opened is seen only if all around it is open too. */
    enum view shown = self->request.selection.view;
    if (shown == VIEW_NODE && !open_group(self, (struct row_id){VIEW_NODE, row->node}))
        return false;
    if (view == VIEW_NODE)
        return true;
    if ((shown == VIEW_RANK || shown == VIEW_NODE) &&
        self->trace->rows[VIEW_RANK].items[row->rank].thread_count > 1 &&
        !open_group(self, (struct row_id){VIEW_RANK, row->rank}))
        return false;
    return row->thread_count != 1 || open_stack(self, row->threads[0]);
}

/* Under a rank or node, "3:1" is a thread. */
static bool open_rows(struct arranger *self, const char *pattern)
{
    enum view view = self->request.selection.view;
    if ((view == VIEW_RANK || view == VIEW_NODE) && strchr(pattern, ':') &&
        row_labelled(self->trace, view, pattern) == NO_ID)
        view = VIEW_RANK_THREAD;
    return for_rows(self, pattern, view, open_row);
}

static bool sort_rows(struct arranger *self, const struct shell_command *line)
{
    bool has_window = range_length(line->sort_window) > 0;
    struct row_order order = {line->sort,
                              has_window ? line->sort_window : self->request.selection.window,
                              .is_reversed = line->reverse};
    if (!row_order_find(&self->request, &order, self->err))
        return false;
    self->view_options.sort = order;
    return true;
}

static bool filter_rows(struct arranger *self, const char *pattern)
{
    size_t count;
    free(rows_matching(self->trace, self->request.selection.view, pattern, &count));
    if (count)
        self->view_options.row_pattern = pattern;
    return count || fail_as(self->err, ERROR_USAGE, "'%s' matches no row", pattern);
}

static bool filter_counters(struct arranger *self, const char *pattern)
{
    if (!counters_matching(self->trace, pattern))
        return fail_as(self->err, ERROR_USAGE, "'%s' matches no counter", pattern);
    self->view_options.counter_pattern = pattern;
    return true;
}

static bool filter_intervals(struct arranger *self, const char *text)
{
    const struct condition *where = condition_new(self->trace, text, CONDITION_SELECTS);
    struct search *search = NULL;
    struct analysis_request request = self->request;
    request.selection = (struct selection){self->trace->extent, VIEW_RANK, .where = where};
    struct search_place start = {self->trace->extent.from, -1, 0};
    struct hit hit;
    bool has_wrapped;
    bool ok = (!where->fault || fail_as(self->err, ERROR_USAGE, "%s", where->fault)) &&
              (search = search_new(&request, "", SEARCH_ALL, self->err)) != NULL &&
              search_step(search, start, FORWARD, &hit, &has_wrapped, self->err) &&
              (hit.is_found || fail_as(self->err, ERROR_USAGE, "nothing matches '%s'", text));
    if (ok)
        self->view_options.where = text;
    search_free(search);
    condition_unref(where);
    return ok;
}

/* The caller frees them. */
static bool *hide_states(struct arranger *self, const char *pattern)
{
    size_t count;
    for (struct text rest = text_of(pattern); self->lacking && rest.size;) {
        struct text item = pattern_next_item(&rest);
        char *alone = require_memory(strndup(item.data, item.size));
        free(states_matching(self->trace, alone, &count));
        if (count == 0)
            lacking_add(self->lacking, "hide", item);
        free(alone);
    }
    bool *hidden = states_matching(self->trace, pattern, &count);
    if (count)
        self->view_options.hidden_states = hidden;
    return hidden;
}

/* Gives a reference to a model, or NULL. */
static const struct view_model *filter(struct arranger *self, const struct view_model *origin,
                                       const struct shell_command *line)
{
    if (!line->rows && !line->hide && !line->where && !line->counter)
        return view_model_ref(origin);
    bool *hidden = line->hide ? hide_states(self, line->hide) : NULL;
    bool ok = !line->rows || filter_rows(self, line->rows) || pass_over(self, "rows", line->rows);
    ok = ok && (!line->where || filter_intervals(self, line->where) ||
                pass_over(self, "where", line->where));
    ok = ok && (!line->counter || filter_counters(self, line->counter) ||
                pass_over(self, "counter", line->counter));
    const struct view_model *model =
        ok ? view_model_with_options(origin, &self->view_options) : NULL;
    free(hidden);
    return model;
}

static bool colour_rows(struct arranger *self, const char *name)
{
    for (enum colouring each = 0; each < COLOURING_COUNT; each++) {
        if (strcmp(name, colouring_name(each)) == 0 && can_colour_by(self->trace, each)) {
            self->view_options.colouring = each;
            return true;
        }
    }
    return fail_as(self->err, ERROR_USAGE, "this trace names no %s", name);
}

const struct view_model *arrange_as_asked(const struct scene *scene,
                                          const struct shell_command *line,
                                          const atomic_bool *cancel, struct buffer *lacking,
                                          struct error *err)
{
    struct arranger self = {scene_request(scene, cancel), scene->model->trace,
                            scene->model->options, lacking, err};
    struct scene filtered = *scene;
    const struct view_model *origin = filtered.model = filter(&self, scene->model, line);
    if (!origin || (!line->sort && !line->pins.count && !line->opened.count && !line->colour_by))
        return origin;
    self.request = scene_request(&filtered, cancel);
    self.view_options = origin->options;
    bool ok = !line->sort || sort_rows(&self, line) || pass_over(&self, "sort", line->sort);
    ok = ok && (!line->colour_by || colour_rows(&self, line->colour_by) ||
                pass_over(&self, "color-by", line->colour_by));
    for (size_t i = 0; ok && i < line->pins.count; i++)
        ok = for_rows(&self, line->pins.items[i], scene->view, pin_row) ||
             pass_over(&self, "pin", line->pins.items[i]);
    for (size_t i = 0; ok && i < line->opened.count; i++)
        ok = open_rows(&self, line->opened.items[i]) ||
             pass_over(&self, "open", line->opened.items[i]);

    const struct view_options *options = &self.view_options;
    const struct view_model *model = ok ? view_model_with_options(origin, options) : NULL;
    if (options->sort.rows != origin->options.sort.rows)
        free((void *)options->sort.rows);
    for (size_t i = origin->options.open_stack_count; i < options->open_stack_count; i++)
        stack_plan_release(options->open_stacks[i]);
    view_model_unref(origin);
    return model;
}

bool arrange_fit(struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    if (!scene_wants_fit(scene))
        return true;
    struct outliers *outliers = outliers_find(scene, cancel, err);
    if (!outliers)
        return false;
    const struct view_model *model = scene->model;
    struct view_options options = model->options;
    options.fit.lines = (size_t)scene->layout.bars.height;
    options.fit.view = scene->view;
    options.fit.score = outliers->rows;
    scene_set_model(scene, view_model_with_options(model, &options));
    view_model_unref(model);
    free(outliers);
    return true;
}
