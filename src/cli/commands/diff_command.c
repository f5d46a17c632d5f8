/* layup diff: what changed between two runs, or two sets of runs. */
#include "cli/common/console.h"
#include "cli/common/opening.h"
#include "commands.h"

#include "layup/analysis/diff.h"

static bool check_gate(const struct options *options, const struct verdict *verdict,
                       struct error *err)
{
    const double rounding = 1e-9; /* a run that grew by exactly the limit passes */
    /* A negative limit asks for a gain, which noise does not excuse. */
    if (!options->has_fail_above || 100 * verdict->growth <= options->fail_above + rounding ||
        (verdict->is_within_runs && options->fail_above >= 0))
        return true;
    return fail_as(err, ERROR_THRESHOLD,
                   "the run grew by %.1f%%, more than the %g%% of --fail-above",
                   100 * verdict->growth, options->fail_above);
}

static bool compare(const struct options *options, struct diff_runs before, struct diff_runs after,
                    struct error *err)
{
    table_list tables = {0};
    struct verdict verdict;
    bool ok = diff_compute(before, after, &tables, &verdict, err);
    for (size_t i = 0; ok && i < before.count + after.count; i++)
        console_warnings(store_trace(before.items[i].store));
    ok = ok && console_deliver_tables(options, &tables,
                                      after.items[verdict.median[AFTER]].selection.window,
                                      TABLE_TEXT, err);
    table_list_free(&tables);
    return ok && check_gate(options, &verdict, err);
}

bool diff_command(const struct options *options, struct error *err)
{
    size_t count = options->paths.count, split = options->before_count, open_count = 0;
    if (!split && count != 2)
        return fail_as(err, ERROR_USAGE,
                       "diff takes two runs, BEFORE and AFTER; name a run of many files by its "
                       "folder, and put --vs between several runs of each");
    split = MAX(split, 1);
    struct opened *runs = xcalloc(count, sizeof *runs);
    struct analysis_request *requests = xcalloc(count, sizeof *requests);
    for (; open_count < count; open_count++) {
        struct options one = options_for_path(options, open_count);
        if (!opened_from(&one, &runs[open_count], err))
            break;
        requests[open_count] = runs[open_count].request;
    }
    bool ok =
        open_count == count && compare(options, (struct diff_runs){requests, split},
                                       (struct diff_runs){requests + split, count - split}, err);
    for (size_t i = 0; i < open_count; i++)
        opened_close(&runs[i]);
    free(requests);
    free(runs);
    return ok;
}
