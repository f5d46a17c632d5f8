#include "view_arguments.h"

struct arranger {
    const struct analysis_request *request;
    const struct trace *trace;
    struct view_options view_options;
    struct error *err;
};

typedef bool row_action(struct arranger *self, enum view view, uint32_t row);

static uint32_t row_labelled(const struct trace *trace, enum view view, const char *label)
{
    for (uint32_t row = 0; row < trace->rows[view].count; row++)
        if (strcmp(trace->rows[view].items[row].label, label) == 0)
            return row;
    return NO_ID;
}

/* A label names just that row, even where it could be read as a pattern for more. */
static bool for_rows(struct arranger *self, const char *option, const char *pattern, enum view view,
                     row_action *act)
{
    uint32_t labelled = row_labelled(self->trace, view, pattern);
    if (labelled != NO_ID)
        return act(self, view, labelled);
    size_t count;
    bool *matched = rows_matching(self->trace, view, pattern, &count);
    bool ok = count > 0 || fail_as(self->err, ERROR_USAGE, "--%s: '%s' matches none of the %s rows",
                                   option, pattern, view_name(view));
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
        return fail_as(self->err, ERROR_USAGE, "--pin: at most %d rows can be pinned", PIN_LIMIT);
    view_options->pins[view_options->pin_count++] = pin;
    return true;
}

static bool has_room(struct arranger *self, size_t open_count)
{
    return open_count < OPEN_LIMIT ||
           fail_as(self->err, ERROR_USAGE, "--open: at most %d rows can be open", OPEN_LIMIT);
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
    struct stack_plan *plan = stack_plan_new(self->request->store, thread, NULL, self->err);
    if (plan)
        view_options->open_stacks[view_options->open_stack_count++] = plan;
    return plan != NULL;
}

static bool open_row(struct arranger *self, enum view view, uint32_t index)
{
    const struct row *row = &self->trace->rows[view].items[index];
    if (view == VIEW_NODE_CPU)
        return fail_as(self->err, ERROR_USAGE,
                       "--open: a cpu has no call stack; try another --view");
    /* What is opened is seen only if all around it is open too. */
    enum view shown = self->request->selection.view;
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

/* Under a rank, "3:1" is a thread; under a node, so it is, and "r3" is a rank. */
static bool open_rows(struct arranger *self, const char *pattern)
{
    enum view view = self->request->selection.view;
    if ((view == VIEW_RANK || view == VIEW_NODE) &&
        row_labelled(self->trace, view, pattern) == NO_ID) {
        if (view == VIEW_NODE && *pattern == 'r' &&
            row_labelled(self->trace, VIEW_RANK, pattern + 1) != NO_ID)
            return for_rows(self, "open", pattern + 1, VIEW_RANK, open_row);
        view = strchr(pattern, ':') ? VIEW_RANK_THREAD : view;
    }
    return for_rows(self, "open", pattern, view, open_row);
}

static bool sort_rows(struct arranger *self, const struct options *options)
{
    bool has_window = range_length(options->sort_window) > 0;
    if (!options->sort)
        return !(options->reverse || has_window) ||
               fail_as(self->err, ERROR_USAGE, "--reverse and --sort-window need --sort");
    self->view_options.sort = (struct row_order){
        options->sort, has_window ? options->sort_window : self->request->selection.window,
        .is_reversed = options->reverse};
    if (row_order_find(self->request, &self->view_options.sort, self->err))
        return true;
    error_prefix(self->err, "--sort: ");
    return false;
}

const struct view_model *arrange_as_asked(const struct options *options,
                                          const struct analysis_request *request,
                                          const struct view_model *origin, struct error *err)
{
    struct arranger self = {request, store_trace(request->store), origin->options, err};
    struct view_options *view_options = &self.view_options;
    view_options->colouring = options->colouring;
    bool ok = sort_rows(&self, options) &&
              (can_colour_by(self.trace, options->colouring) ||
               fail_as(err, ERROR_USAGE, "--color-by: this trace names no %s",
                       colouring_name(options->colouring)));
    for (size_t i = 0; ok && i < options->pins.count; i++)
        ok = for_rows(&self, "pin", options->pins.items[i], request->selection.view, pin_row);
    for (size_t i = 0; ok && i < options->opened.count; i++)
        ok = open_rows(&self, options->opened.items[i]);

    bool has_changes = options->sort || options->pins.count || options->opened.count ||
                       options->colouring != BY_STATE;
    const struct view_model *model = NULL;
    if (ok)
        model =
            has_changes ? view_model_with_options(origin, view_options) : view_model_ref(origin);
    free((void *)view_options->sort.rows);
    for (size_t i = 0; i < view_options->open_stack_count; i++)
        stack_plan_release(view_options->open_stacks[i]);
    return model;
}
