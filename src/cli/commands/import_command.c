/* layup import: into the cache, a portable file, or one part of many. */
#include "cli/common/console.h"
#include "cli/common/importing.h"
#include "cli/launch/launcher.h"
#include "commands.h"

#include "layup/base/file.h"
#include "layup/store/store_file.h"

#include <errno.h>

static bool import_part(const struct options *options, struct error *err)
{
    unsigned number = options->shard, count = options->shard_count;
    if (!options->output)
        return fail_as(err, ERROR_USAGE, "--shard needs a folder for the parts: -o parts/");
    if (count == 0 && !(launcher_task(&number, &count, err) &&
                        import_check_part_count(options->output, count, err)))
        return false;

    bool was_there;
    struct import_request request = importing_begin(options);
    bool ok = import_write_part(&request, options->output, number, count, &was_there, err);
    importing_end();
    if (!ok)
        return false;
    struct buffer report = {0};
    buffer_printf(&report, "part %u of %u: %s\n", number, count,
                  was_there ? "already there" : "imported");
    ok = console_deliver(&(struct options){0}, &report, err);
    buffer_free(&report);
    return ok;
}

static bool report_import(const struct store *store, const char *place, struct error *err)
{
    const struct trace *trace = store_trace(store);
    struct buffer report = {0};
    buffer_printf(&report, "%s intervals on %s threads, in ",
                  format_count(trace->interval_count).text, format_count(trace->thread_count).text);
    buffer_add_safe(&report, text_of(place));
    buffer_add_byte(&report, '\n');
    console_warnings(trace);
    bool ok = console_deliver(&(struct options){0}, &report, err);
    buffer_free(&report);
    return ok;
}

static bool check_output(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return means_absent(errno) || fail_to_open(path, err);
    bool may_replace = !S_ISREG(status.st_mode) || status.st_size == 0 || output_is_direct(path);
    if (!may_replace && !store_file_recognise(path, &may_replace, err))
        return false;
    return may_replace || fail_as(err, ERROR_USAGE,
                                  "%s exists and is not a layup file; give -o another name", path);
}

bool import_command(const struct options *options, struct error *err)
{
    if (options->has_shard)
        return import_part(options, err);
    if (options->output && !check_output(options->output, err))
        return false;

    struct import_request request = importing_begin(options);
    request.checks_whole = true;
    struct store *store = NULL;
    if (!options->output)
        store = import_open(&request, err);
    else if (import_write(&request, options->output, err))
        store = store_open(options->output, options->alignment, err);
    importing_end();

    bool ok = store && report_import(store, options->output ? options->output : "the cache", err);
    store_close(store);
    return ok;
}
