#include "opening.h"

#include "console.h"
#include "importing.h"

#include "layup/analysis/context.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/steps.h"
#include "layup/base/workers.h"
#include "layup/import/overwrite.h"

static struct store *open_store(const struct options *options, struct error *err)
{
    struct import_request request = importing_begin(options);
    struct store *store = open_aligned(&request, err);
    importing_end();
    return store;
}

static bool select_window(const struct options *options, const struct trace *trace,
                          struct range *window, struct error *err)
{
    window->from = options->has_from ? options->from : 0;
    window->to = options->has_to ? options->to : trace->span;
    bool is_whole_run = window->from == 0 && window->to == trace->span;
    if (window->from < window->to || is_whole_run)
        return true;
    return fail_as(err, ERROR_USAGE, "%s %s leaves nothing of the run, which lasts from 0 to %s",
                   options->has_from ? "--from" : "--to",
                   format_time_exactly(options->has_from ? window->from : window->to).text,
                   format_time_exactly(trace->span).text);
}

static bool select_rows(const char *pattern, struct opened *opened, struct error *err)
{
    enum view view = opened->request.selection.view;
    const struct rows *rows = &opened->trace->rows[view];
    size_t matches;
    opened->rows = rows_matching(opened->trace, view, pattern, &matches);
    opened->request.selection.rows = opened->rows;
    if (rows->count == 0)
        return fail_as(err, ERROR_USAGE, "--rows: this trace has no %s rows; try another --view",
                       view_name(view));
    return matches > 0 ||
           fail_as(err, ERROR_USAGE, "--rows: '%s' matches none of the %s rows, from %s to %s",
                   pattern, view_name(view), rows->items[0].label,
                   rows->items[rows->count - 1].label);
}

static void hide_states(const char *pattern, struct opened *opened)
{
    size_t matches;
    opened->hidden_states = states_matching(opened->trace, pattern, &matches);
    opened->request.selection.hidden_states = opened->hidden_states;
    if (matches == 0)
        console_warning("--hide: '%s' matches no state", pattern);
}

static bool select_step(int64_t number, struct analysis_request *request, struct error *err)
{
    const struct classes *classes = analysis_classes(request, err);
    struct step_place step;
    if (!classes || !step_numbered(request, classes, number, &step, err)) {
        error_prefix(err, "--step: ");
        return false;
    }
    request->selection.window = step.time;
    return true;
}

static bool select_part(const struct options *options, struct opened *opened, struct error *err)
{
    const struct trace *trace = opened->trace;
    if (trace_has_only_tables(trace) &&
        (options->has_from || options->has_to || options->rows || options->hide || options->bins))
        return fail_as(err, ERROR_USAGE,
                       "%s holds finished tables and no timeline, so --from, --to, --rows, --hide "
                       "and --bins do not apply",
                       options->paths.items[0]);

    struct selection *selection = &opened->request.selection;
    selection->view = options->has_view ? options->view : trace->default_view;
    if (!select_window(options, trace, &selection->window, err) ||
        (options->rows && !select_rows(options->rows, opened, err)))
        return false;
    if (options->hide)
        hide_states(options->hide, opened);
    return !options->has_step_number || select_step(options->step_number, &opened->request, err);
}

bool opened_from(const struct options *options, struct opened *opened, struct error *err)
{
    struct store *store = open_store(options, err);
    if (!store)
        return false;

    *opened = (struct opened){
        .trace = store_trace(store),
        .request = {.store = store,
                    .jobs = options->jobs ? options->jobs : workers_default(),
                    .bins = options->bins,
                    .digits = options->digits,
                    .state = options->state,
                    .what_if = options->what_if,
                    .step = options->step,
                    .context = analysis_context_new(store)},
    };
    if ((!options->output || overwrite_check_sources(options->output, opened->trace, err)) &&
        select_part(options, opened, err))
        return true;
    opened_close(opened);
    return false;
}

void opened_close(struct opened *opened)
{
    free(opened->rows);
    free(opened->hidden_states);
    analysis_context_free(opened->request.context);
    store_close(opened->request.store);
    *opened = (struct opened){0};
}
