/* layup info: what a trace holds. */
#include "cli/common/console.h"
#include "cli/common/opening.h"
#include "commands.h"

#include <inttypes.h>
#include <unistd.h>

enum { COUNT_KINDS = 6, NAME_WIDTH = 11 };

struct summary {
    const struct trace *trace;
    struct buffer format; /* "chrome", or "chrome+csv" for files of several */
    struct {
        const char *name;
        uint64_t value;
    } counts[COUNT_KINDS];
};

static uint64_t count_files(const struct trace *trace)
{
    uint64_t count = 0;
    for (size_t i = 0; i < trace->source_count; i++)
        count += trace->sources[i].format[0] != '\0';
    return count;
}

static struct summary summarise(const struct trace *trace)
{
    struct summary summary = {.trace = trace,
                              .counts = {{"files", count_files(trace)},
                                         {"intervals", trace->interval_count},
                                         {"instants", trace->instant_count},
                                         {"arrows", trace->arrow_count},
                                         {"counters", trace->counter_count},
                                         {"states", 0}}};
    for (size_t i = 0; i < trace->state_count; i++)
        summary.counts[COUNT_KINDS - 1].value += trace->states[i].count > 0;

    struct names formats = {0};
    for (size_t i = 0; i < trace->source_count; i++)
        if (trace->sources[i].format[0])
            names_add(&formats, text_of(trace->sources[i].format));
    for (size_t i = 0; i < formats.texts.count; i++)
        buffer_printf(&summary.format, "%s%s", i > 0 ? "+" : "", formats.texts.items[i].data);
    names_free(&formats);
    return summary;
}

static void write_line(const char *name, const char *value, struct buffer *out)
{
    buffer_printf(out, "%-*s", NAME_WIDTH, name);
    buffer_add_safe(out, text_of(value));
    buffer_add_byte(out, '\n');
}

static void write_text(const struct summary *summary, struct buffer *out)
{
    const struct trace *trace = summary->trace;
    write_line("format", buffer_string(&summary->format), out);
    for (size_t i = 0; i < COUNT_KINDS; i++)
        write_line(summary->counts[i].name, format_count(summary->counts[i].value).text, out);
    write_line("span", format_duration(trace->span).text, out);
    buffer_printf(out, "%-*s", NAME_WIDTH, "rows");
    for (enum view view = 0; view < VIEW_COUNT; view++)
        buffer_printf(out, "%s %s%s", format_count(trace->rows[view].count).text, view_name(view),
                      view + 1 < VIEW_COUNT ? ", " : "\n");
    for (size_t i = 0; i < trace->table_count; i++)
        write_line(i == 0 ? "tables" : "", trace->tables[i]->title, out);
    for (size_t i = 0; i < trace->warning_count; i++)
        write_line(i == 0 ? "warnings" : "", trace->warnings[i], out);
    if (trace->warning_count == 0)
        write_line("warnings", "none", out);
}

static void write_json(const struct summary *summary, struct buffer *out)
{
    const struct trace *trace = summary->trace;
    buffer_add_string(out, "{\"format\":");
    buffer_add_json(out, buffer_text(&summary->format));
    for (size_t i = 0; i < COUNT_KINDS; i++)
        buffer_printf(out, ",\"%s\":%" PRIu64, summary->counts[i].name, summary->counts[i].value);
    buffer_printf(out, ",\"span_s\":%s,\"rows\":{", json_seconds(trace->span).text);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        buffer_printf(out, "%s\"%s\":%zu", view > 0 ? "," : "", view_name(view),
                      trace->rows[view].count);
    buffer_add_string(out, "},\"tables\":[");
    for (size_t i = 0; i < trace->table_count; i++) {
        buffer_add_string(out, i > 0 ? "," : "");
        buffer_add_json(out, text_of(trace->tables[i]->title));
    }
    buffer_add_string(out, "],\"warnings\":");
    json_add_strings(out, trace->warnings, trace->warning_count);
    buffer_add_string(out, "}\n");
}

static void put_row(struct table *table, size_t *row, const char *name, struct value value)
{
    table->rows[*row].text = name;
    *table_at(table, (*row)++, 0) = value;
}

/* The table borrows its texts, which outlive it. */
static bool write_table(const struct summary *summary, enum table_format format, struct buffer *out,
                        struct error *err)
{
    const struct trace *trace = summary->trace;
    size_t rows = 2 + COUNT_KINDS + VIEW_COUNT + trace->table_count + trace->warning_count;
    struct table *table = table_new("info", rows, 1, err);
    if (!table)
        return false;
    table->columns[0].text = "value";
    table->digits = 9;

    size_t row = 0;
    put_row(table, &row, "format", text_value(table, buffer_string(&summary->format)));
    for (size_t i = 0; i < COUNT_KINDS; i++)
        put_row(table, &row, summary->counts[i].name,
                count_value((int64_t)summary->counts[i].value));
    put_row(table, &row, "span_s", (struct value){.type = VALUE_TIME, .integer = trace->span});
    for (enum view view = 0; view < VIEW_COUNT; view++)
        put_row(table, &row, arena_printf(&table->arena, "rows %s", view_name(view)),
                count_value((int64_t)trace->rows[view].count));
    for (size_t i = 0; i < trace->table_count; i++)
        put_row(table, &row, "table", text_value(table, trace->tables[i]->title));
    for (size_t i = 0; i < trace->warning_count; i++)
        put_row(table, &row, "warning", text_value(table, trace->warnings[i]));

    tables_write(&table, 1, (struct range){0, trace->span}, format, out);
    table_free(table);
    return true;
}

bool info_command(const struct options *options, struct error *err)
{
    struct opened opened;
    if (!opened_from(options, &opened, err))
        return false;
    struct summary summary = summarise(opened.trace);
    struct buffer result = {0};
    enum table_format format = options->has_format ? options->format : TABLE_TEXT;
    bool ok = true;
    if (format == TABLE_TEXT)
        write_text(&summary, &result);
    else if (format == TABLE_JSON)
        write_json(&summary, &result);
    else
        ok = write_table(&summary, format, &result, err);

    /* The result lists the warnings, and one terminal need not show them twice. */
    if (!console_is_terminal(options) || !isatty(STDERR_FILENO))
        console_warnings(opened.trace);
    ok = ok && console_deliver(options, &result, err);
    buffer_free(&result);
    buffer_free(&summary.format);
    opened_close(&opened);
    return ok;
}
