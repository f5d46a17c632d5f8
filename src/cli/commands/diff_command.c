/* layup diff: what changed between two runs. */
#include "cli/common/console.h"
#include "cli/common/opening.h"
#include "commands.h"

#include "layup/analysis/diff.h"

static bool open_run(const struct options *options, size_t index, struct opened *opened,
                     struct error *err)
{
    struct options one = *options;
    one.paths.items += index;
    one.paths.count = 1;
    return opened_from(&one, opened, err);
}

static bool compare(const struct options *options, const struct opened *before,
                    const struct opened *after, struct error *err)
{
    table_list tables = {0};
    double growth = 0;
    bool ok = diff_compute(&before->request, &after->request, &tables, &growth, err);
    if (ok) {
        console_warnings(before->trace);
        console_warnings(after->trace);
        ok = console_deliver_tables(options, &tables, after->request.selection.window, TABLE_TEXT,
                                    err);
    }
    table_list_free(&tables);

    const double rounding = 1e-9; /* a run that grew by exactly the limit passes */
    if (ok && options->has_fail_above && 100 * growth > options->fail_above + rounding)
        return fail_as(err, ERROR_THRESHOLD,
                       "the run grew by %.1f%%, more than the %g%% of --fail-above", 100 * growth,
                       options->fail_above);
    return ok;
}

bool diff_command(const struct options *options, struct error *err)
{
    if (options->paths.count != 2)
        return fail_as(
            err, ERROR_USAGE,
            "diff takes two runs, BEFORE and AFTER; name a run of many files by its folder");
    struct opened before, after;
    if (!open_run(options, 0, &before, err))
        return false;
    bool ok = open_run(options, 1, &after, err);
    if (ok) {
        ok = compare(options, &before, &after, err);
        opened_close(&after);
    }
    opened_close(&before);
    return ok;
}
