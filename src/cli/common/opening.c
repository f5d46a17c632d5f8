#include "opening.h"

#include "console.h"
#include "importing.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/context.h"
#include "layup/analysis/counters.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/search.h"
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

/* Each of a list's items that matches no state gets a warning. */
static void check_states(const char *option, const char *pattern, const struct trace *trace)
{
    struct buffer item = {0}, advice = {0};
    for (struct text rest = text_of(pattern); rest.size;) {
        buffer_clear(&item);
        buffer_add_text(&item, pattern_next_item(&rest));
        bool is_known = item.size == 0;
        for (size_t i = 0; !is_known && i < trace->state_count; i++)
            is_known = list_matches(buffer_string(&item), trace->states[i].name);
        if (is_known)
            continue;
        buffer_clear(&advice);
        suggest_states(trace, text_trim(buffer_text(&item)), &advice);
        console_warning("--%s: '%s' matches no state%s", option, buffer_string(&item),
                        buffer_string(&advice));
    }
    buffer_free(&item);
    buffer_free(&advice);
}

/* Only where there is advice to give does it read the trace, up to the first match. */
static bool warn_of_slip(const struct analysis_request *request, struct error *err)
{
    struct buffer advice = {0};
    condition_advise(request->selection.where, &advice);
    if (advice.size == 0)
        return true;
    struct search *search = search_new(request, "", SEARCH_ALL, err);
    struct hit hit;
    bool has_wrapped;
    bool ok =
        search &&
        search_step(search, (struct search_place){store_trace(request->store)->extent.from, -1, 0},
                    FORWARD, &hit, &has_wrapped, err);
    if (ok && !hit.is_found)
        console_warning("--where: nothing matches '%s'%s", request->selection.where->text,
                        buffer_string(&advice));
    search_free(search);
    buffer_free(&advice);
    return ok;
}

static bool select_intervals(const char *text, struct opened *opened, struct error *err)
{
    const struct condition *where = condition_new(opened->trace, text, CONDITION_SELECTS);
    opened->request.selection.where = where;
    if (!where->fault)
        return warn_of_slip(&opened->request, err);
    console_point_at(text, where->fault_at);
    return fail_as(err, ERROR_USAGE, "--where: %s", where->fault);
}

static void hide_states(const char *pattern, struct opened *opened)
{
    size_t matches;
    opened->hidden_states = states_matching(opened->trace, pattern, &matches);
    opened->request.selection.hidden_states = opened->hidden_states;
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
    if (trace_has_only_tables(trace) && (options->has_from || options->has_to || options->rows ||
                                         options->hide || options->where || options->bins))
        return fail_as(err, ERROR_USAGE,
                       "%s holds finished tables and no timeline, so --from, --to, --rows, --hide, "
                       "--where and --bins do not apply",
                       options->paths.items[0]);

    struct selection *selection = &opened->request.selection;
    selection->view = options->has_view ? options->view : trace->default_view;
    if (!select_window(options, trace, &selection->window, err) ||
        (options->rows && !select_rows(options->rows, opened, err)))
        return false;
    if (options->hide)
        hide_states(options->hide, opened);
    check_states("hide", options->hide, trace);
    check_states("state", options->state, trace);
    if (options->counter && !counters_matching(trace, options->counter))
        return fail_as(
            err, ERROR_USAGE,
            "--counter: no counter has '%.200s' in its name; --report counters lists them",
            options->counter);
    return (!options->has_step_number ||
            select_step(options->step_number, &opened->request, err)) &&
           (!options->where || select_intervals(options->where, opened, err));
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
                    .counter = options->counter,
                    .what_if = options->what_if,
                    .step = options->step,
                    .limit = options->limit,
                    .sort = options->sort,
                    .is_reversed = options->reverse,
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
    condition_unref(opened->request.selection.where);
    free(opened->rows);
    free(opened->hidden_states);
    analysis_context_free(opened->request.context);
    store_close(opened->request.store);
    *opened = (struct opened){0};
}
