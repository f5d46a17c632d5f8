#include "exporter.h"

#include "layup/analysis/calltree.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/table_writer.h"
#include "layup/trace/attributes.h"

#include <inttypes.h>

enum { WRITE_SIZE = 1 << 18 };
/* Each line repeats its whole stack, so the file grows with the square of the depth. */
enum { FOLDED_DEPTH_LIMIT = 10000 };

static bool write_text(struct exporter *exporter)
{
    if (is_cancelled(exporter->request->cancel))
        return fail_cancelled(exporter->err);
    bool ok = output_write(exporter->output, buffer_text(&exporter->text), exporter->err);
    buffer_clear(&exporter->text);
    return ok;
}

bool exporter_go_on(struct exporter *exporter)
{
    if (!exporter->has_failed && exporter->text.size >= WRITE_SIZE)
        exporter->has_failed = !write_text(exporter);
    return !exporter->has_failed;
}

bool exporter_read_attributes(struct exporter *exporter, uint32_t thread, uint64_t reference)
{
    struct detail detail;
    buffer_clear(&exporter->scratch);
    if (reference == 0)
        return true;
    if (store_detail(exporter->reader, thread, reference, &detail, exporter->err))
        detail_to_json(&detail, &exporter->scratch);
    else
        exporter->has_failed = true;
    return !exporter->has_failed;
}

/* A line for each call path, with its exclusive time in nanoseconds. */
static bool write_folded(struct exporter *exporter)
{
    struct analysis_request request = *exporter->request;
    request.state = NULL; /* or it would be a tree of callers */
    struct calltree tree = {0};
    bool ok = calltree_compute(&request, 0, &tree, exporter->err);
    for (size_t i = 0; ok && i < tree.nodes.count; i++)
        if (tree.nodes.items[i].depth >= FOLDED_DEPTH_LIMIT)
            ok = fail(exporter->err,
                      "a stack is more than %s deep, which is the limit for .folded; export .json "
                      "or .csv instead",
                      format_count(FOLDED_DEPTH_LIMIT).text);
    for (size_t i = 0; ok && i < tree.nodes.count; i++) {
        const struct call_node *node = &tree.nodes.items[i];
        int64_t time = node->state == NO_ID ? node->total : node->exclusive;
        if (time == SUM_OVERFLOW)
            ok = fail(exporter->err, "a call path's time is too large; export a shorter window");
        if (!ok || time == 0)
            continue;
        buffer_clear(&exporter->scratch);
        calltree_add_path(&tree, exporter->trace, i, 0, &exporter->scratch);
        buffer_add_safe(&exporter->text, buffer_text(&exporter->scratch));
        buffer_printf(&exporter->text, " %" PRId64 "\n", time);
        ok = exporter_go_on(exporter);
    }
    calltree_free(&tree);
    return ok;
}

/* The six standard tables, or a .stats file's own. */
static bool write_stats(struct exporter *exporter)
{
    bool are_stored = trace_has_only_tables(exporter->trace);
    size_t count = are_stored ? exporter->trace->table_count : STANDARD_TABLE_COUNT;
    struct table **tables = xcalloc(count, sizeof *tables);
    bool ok = are_stored
                  ? pivot_copy_stored(exporter->request, tables, exporter->err)
                  : pivot_compute(exporter->request, standard_tables, count, tables, exporter->err);
    if (ok)
        tables_write(tables, count, exporter->selection->window, TABLE_STATS, &exporter->text);
    for (size_t i = 0; ok && i < count; i++)
        table_free(tables[i]);
    free(tables);
    return ok;
}

static const struct {
    const char *ending;
    bool (*write)(struct exporter *exporter);
} formats[EXPORT_FORMAT_COUNT] = {
    [EXPORT_JSON] = {".json", write_chrome},
    [EXPORT_CSV] = {".csv", write_csv},
    [EXPORT_SVG] = {".svg", NULL},
    [EXPORT_FOLDED] = {".folded", write_folded},
    [EXPORT_STATS] = {".stats", write_stats},
};

const char *export_ending(enum export_format format)
{
    return formats[format].ending;
}

bool export_format_of(const char *path, enum export_format *format, struct error *err)
{
    for (*format = 0; *format < EXPORT_FORMAT_COUNT; ++*format)
        if (text_is_any_case(text_of(strrchr(path, '.')), export_ending(*format)))
            return true;
    return fail_as(err, ERROR_USAGE,
                   "cannot tell a format from the name '%s'; end it in .json, .csv, .svg, .folded "
                   "or .stats; or in .txt or .md for a report",
                   path);
}

bool export_save(const struct analysis_request *request, enum export_format format,
                 const char *path, struct error *err)
{
    struct exporter exporter = {.request = request,
                                .trace = store_trace(request->store),
                                .selection = &request->selection,
                                .err = err};
    if (!formats[format].write)
        return fail_as(err, ERROR_USAGE, "%s is a picture, which needs a scene", path);
    if (format != EXPORT_STATS && trace_has_only_tables(exporter.trace))
        return fail(err, "a .stats file has tables but no intervals; export it as .stats or .svg");
    exporter.reader = store_take_reader(request->store, request->cancel);
    exporter.output = output_create(path, err);
    bool ok = exporter.output && formats[format].write(&exporter) && write_text(&exporter);
    if (ok)
        ok = output_finish(exporter.output, err);
    else
        output_abandon(exporter.output);
    store_give_back(exporter.reader);
    buffer_free(&exporter.text);
    buffer_free(&exporter.scratch);
    return ok;
}
