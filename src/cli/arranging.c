#include "arranging.h"

#include "layup/analysis/row_times.h"

struct arranger {
    const struct inquiry *inquiry;
    const struct trace *trace;
    struct arrangement arrangement;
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
    if (!matched)
        return fail_memory(self->err);
    bool ok = count > 0 || fail_as(self->err, ERROR_USAGE, "--%s: '%s' matches none of the %s rows",
                                   option, pattern, view_name(view));
    for (uint32_t row = 0; ok && row < self->trace->rows[view].count; row++)
        ok = !matched[row] || act(self, view, row);
    free(matched);
    return ok;
}

static bool pin_row(struct arranger *self, enum view view, uint32_t row)
{
    struct arrangement *arrangement = &self->arrangement;
    for (size_t i = 0; i < arrangement->pin_count; i++)
        if (arrangement->pins[i].row == row)
            return true;
    if (arrangement->pin_count == PIN_LIMIT)
        return fail_as(self->err, ERROR_USAGE, "--pin: at most %d rows can be pinned", PIN_LIMIT);
    arrangement->pins[arrangement->pin_count++] = (struct pin){view, row};
    return true;
}

static bool has_room(struct arranger *self, size_t open_count)
{
    return open_count < OPEN_LIMIT ||
           fail_as(self->err, ERROR_USAGE, "--open: at most %d rows can be open", OPEN_LIMIT);
}

static bool open_rank(struct arranger *self, uint32_t rank)
{
    struct arrangement *arrangement = &self->arrangement;
    for (size_t i = 0; i < arrangement->open_rank_count; i++)
        if (arrangement->open_ranks[i] == rank)
            return true;
    if (!has_room(self, arrangement->open_rank_count))
        return false;
    arrangement->open_ranks[arrangement->open_rank_count++] = rank;
    return true;
}

static bool open_stack(struct arranger *self, uint32_t thread)
{
    struct arrangement *arrangement = &self->arrangement;
    for (size_t i = 0; i < arrangement->open_stack_count; i++)
        if (arrangement->open_stacks[i]->thread == thread)
            return true;
    if (!has_room(self, arrangement->open_stack_count))
        return false;
    struct stack_plan *plan = stack_plan_new(self->inquiry->store, thread, NULL, self->err);
    if (plan)
        arrangement->open_stacks[arrangement->open_stack_count++] = plan;
    return plan != NULL;
}

static bool open_row(struct arranger *self, enum view view, uint32_t index)
{
    const struct row *row = &self->trace->rows[view].items[index];
    if (view == VIEW_NODE_CPU)
        return fail_as(self->err, ERROR_USAGE,
                       "--open: a cpu has no call stack; try another --view");
    /* A thread's stack is seen in the rank view only if its rank is open. */
    if (self->inquiry->selection.view == VIEW_RANK &&
        self->trace->rows[VIEW_RANK].items[row->rank].thread_count > 1 &&
        !open_rank(self, row->rank))
        return false;
    return row->thread_count != 1 || open_stack(self, row->threads[0]);
}

static bool open_rows(struct arranger *self, const char *pattern)
{
    enum view view = self->inquiry->selection.view;
    if (view == VIEW_RANK && strchr(pattern, ':') &&
        row_labelled(self->trace, view, pattern) == NO_ID)
        view = VIEW_RANK_THREAD;
    return for_rows(self, "open", pattern, view, open_row);
}

static bool sort_rows(struct arranger *self, const struct options *options)
{
    bool has_window = range_length(options->sort_window) > 0;
    if (!options->sort)
        return !(options->reverse || has_window) ||
               fail_as(self->err, ERROR_USAGE, "--reverse and --sort-window need --sort STATE");
    uint32_t state = trace_find_state(self->trace, options->sort);
    if (state == NO_ID)
        return fail_as(self->err, ERROR_USAGE,
                       "--sort: no state is named '%s'; 'layup stats --table type/all' lists them",
                       options->sort);
    struct inquiry inquiry = *self->inquiry;
    if (has_window)
        inquiry.selection.window = options->sort_window;
    self->arrangement.sort =
        (struct row_order){rows_by_time(&inquiry, state, self->err), inquiry.selection.view, state,
                           inquiry.selection.window, options->reverse};
    return self->arrangement.sort.rows != NULL;
}

struct stage *arrange_as_asked(const struct options *options, const struct inquiry *inquiry,
                               struct stage *origin, struct error *err)
{
    struct arranger self = {inquiry, store_trace(inquiry->store), origin->arrangement, err};
    struct arrangement *arrangement = &self.arrangement;
    arrangement->colouring = options->colouring;
    bool ok = sort_rows(&self, options) &&
              (can_colour_by(self.trace, options->colouring) ||
               fail_as(err, ERROR_USAGE, "--color-by: this trace names no %s",
                       colouring_name(options->colouring)));
    for (size_t i = 0; ok && i < options->pins.count; i++)
        ok = for_rows(&self, "pin", options->pins.items[i], inquiry->selection.view, pin_row);
    for (size_t i = 0; ok && i < options->opened.count; i++)
        ok = open_rows(&self, options->opened.items[i]);

    struct stage *stage = ok ? origin : NULL;
    if (ok && (options->sort || options->pins.count || options->opened.count ||
               options->colouring != BY_STATE))
        stage = stage_rearranged(origin, arrangement, err);
    free((void *)arrangement->sort.rows);
    for (size_t i = 0; i < arrangement->open_stack_count; i++)
        stack_plan_release(arrangement->open_stacks[i]);
    return stage;
}
