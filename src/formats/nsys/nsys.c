/* The SQLite file that `nsys export` writes. */
#include "export.h"
#include "formats/foreign.h"
#include "layup/formats/format.h"

#include "layup/base/cursor.h"

enum { STEPS_BETWEEN_CHECKS = 10000 };
static const char string_query[] = "SELECT value FROM StringIds WHERE id = ?";

/* The bytes in whole pages, if the file is shorter than its header says. */
static bool is_cut(struct input *input, size_t *whole)
{
    enum { PAGE_SIZE_AT = 16, BYTES_TO_PAGE_COUNT = 10, LARGEST_PAGE = 1 << 16 };
    char header[16] = {0};
    input_read_at(input, PAGE_SIZE_AT, header, sizeof header);
    struct cursor cursor = cursor_over((struct text){header, sizeof header}, BIG_END_FIRST);
    uint64_t page_size = cursor_u16(&cursor), size = input_size(input);
    page_size = page_size > 1 ? page_size : LARGEST_PAGE;
    cursor_bytes(&cursor, BYTES_TO_PAGE_COUNT);
    *whole = size - size % page_size;
    return size < cursor_u32(&cursor) * page_size;
}

static bool open_export(struct input *input, struct export *export, struct error *err)
{
    /* SQLite would read the missing part of a cut page as zeros. */
    size_t whole;
    int fd = input_descriptor(input);
    export->is_cut = is_cut(input, &whole);
    export->database = export->is_cut ? database_open_cut(fd, whole, err) : database_open(fd, err);
    if (!export->database)
        return false;
    int status =
        sqlite3_prepare_v2(export->database, string_query, -1, &export->string_query, NULL);
    if (status == SQLITE_NOMEM)
        out_of_memory();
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
        if (export.is_cut)
            sink_warn(export.sink, AT_BYTE, input_size(reading->input),
                      "the file is cut short; kept what can be read");
        sqlite3_progress_handler(export.database, STEPS_BETWEEN_CHECKS, should_stop, export.sink);
        read_setting(&export);
        read_events(&export);
        read_clock(&export);
        read_names(&export);
        ok = database_check_reads(export.database, err);
    }
    export_free(&export);
    return ok;
}

static bool is_others_database(struct text head)
{
    return is_sqlite(head) && !is_layup_store(head);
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
