/* The SQLite file that `nsys export` writes. */
#include "export.h"
#include "layup/formats/format.h"

enum { STEPS_BETWEEN_CHECKS = 10000 };
static const char string_query[] = "SELECT value FROM StringIds WHERE id = ?";

static bool open_export(struct input *input, struct export *export, struct error *err)
{
    export->database = gpu_database_open(input, &export->is_cut, err);
    if (!export->database)
        return false;
    int status =
        noted(sqlite3_prepare_v2(export->database, string_query, -1, &export->string_query, NULL));
    return status == SQLITE_OK ||
           fail(err, "%s (%s); write it again with `nsys export --type sqlite`",
                export->is_cut ? "the export is cut short, before its names"
                               : "this is not a whole export of Nsight Systems",
                sqlite3_errmsg(export->database));
}

static int should_stop(void *sink)
{
    return sink_stopped(sink);
}

static bool read_nsys(const struct reading *reading, struct error *err)
{
    struct export export = {.sink = reading->sinks[0]};
    bool ok = open_export(reading->input, &export, err);
    if (ok) {
        warn_if_incomplete(reading, export.is_cut);
        sqlite3_progress_handler(export.database, STEPS_BETWEEN_CHECKS, should_stop, export.sink);
        read_setting(&export);
        read_events(&export);
        read_metrics(&export);
        read_clock(&export);
        read_names(&export);
        ok = database_check_reads(export.database, err);
    }
    export_free(&export);
    return ok;
}

/* The list of tables may lie on any page. */
static bool deep_probe(struct input *input)
{
    if (!is_others_database(input_peek(input, FORMAT_HEAD_SIZE)))
        return false;
    if (!input_can_seek(input))
        return text_find(input_peek(input, DEEP_PROBE_SIZE), "StringIds");
    struct export export = {0};
    struct error failure;
    bool may_open = open_export(input, &export, &failure) || failure.kind == ERROR_SYSTEM;
    export_free(&export);
    return may_open;
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return is_others_database(head) && text_find(head, "StringIds") ? LIKE_SURELY : LIKE_NOT;
}

const struct format nsys_format = {
    .name = "nsys",
    .title = "Nsight Systems SQLite",
    .needs_seek = true,
    .needs_end = true,
    .recognise = recognise,
    .read = read_nsys,
    .deep_probe = deep_probe,
};
