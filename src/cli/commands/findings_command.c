/* layup findings: who and what made the run slow. */
#include "cli/common/console.h"
#include "cli/common/opening.h"
#include "commands.h"

#include "layup/analysis/findings.h"
#include "layup/analysis/report.h"
#include "layup/base/wrap.h"

enum { TEXT_WIDTH = 96 };

struct listing {
    const struct options *options;
    const struct trace *trace;
    struct range window;
    struct findings findings;
};

/* A step's number becomes its window. */
static struct shell_command command_of(const struct listing *listing)
{
    struct shell_command line = options_command(listing->options);
    line.has_from |= listing->options->has_step_number;
    line.has_to |= listing->options->has_step_number;
    line.from = listing->window.from;
    line.to = listing->window.to;
    return line;
}

static void write_json_finding(const struct listing *listing, const struct finding *finding,
                               struct buffer *out)
{
    buffer_add_string(out, "{\"kind\":");
    buffer_add_json(out, text_of(finding_kind_name(finding->kind)));
    buffer_add_string(out, ",\"rank\":");
    if (finding->rank == NO_ID)
        buffer_add_string(out, "null");
    else
        buffer_add_json(out, text_of(listing->trace->ranks[finding->rank].label));
    buffer_printf(out, ",\"cost_s\":%s,\"text\":", json_seconds(finding->cost).text);
    buffer_add_json(out, text_of(finding->text));

    struct buffer command = {0};
    finding_write_command(finding, command_of(listing), &command);
    buffer_add_string(out, ",\"command\":");
    buffer_add_json(out, buffer_text(&command));
    buffer_free(&command);
    buffer_printf(out, ",\"estimate\":%s,\"from_s\":%s,\"to_s\":%s,\"gain_s\":%s}",
                  finding->is_estimate ? "true" : "false",
                  json_seconds(finding->evidence.time.from).text,
                  json_seconds(finding->evidence.time.to).text,
                  finding->gain ? json_seconds(finding->gain).text : "null");
}

static void write_json(const struct listing *listing, struct buffer *out)
{
    buffer_add_string(out, "{\"findings\":[");
    for (size_t i = 0; i < listing->findings.items.count; i++) {
        buffer_add_string(out, i ? "," : "");
        write_json_finding(listing, &listing->findings.items.items[i], out);
    }
    buffer_add_string(out, "],\"notes\":");
    json_add_strings(out, listing->findings.notes.items, listing->findings.notes.count);
    if (listing->findings.summary) {
        buffer_add_string(out, ",\"summary\":");
        buffer_add_json(out, text_of(listing->findings.summary));
    }
    buffer_add_string(out, "}\n");
}

static void write_paragraph(int indent, const char *text, struct buffer *out)
{
    buffer_printf(out, "%*s", indent, "");
    buffer_add_wrapped(out, text_of(text), indent, indent, TEXT_WIDTH, WRAP_AT_SPACES);
}

static void write_text(const struct listing *listing, struct buffer *out)
{
    const struct findings *findings = &listing->findings;
    if (findings->summary) {
        write_paragraph(0, findings->summary, out);
        buffer_add_byte(out, '\n');
    }
    for (size_t i = 0; i < findings->items.count; i++) {
        const struct finding *finding = &findings->items.items[i];
        buffer_printf(out, "%s%s\n", i ? "\n" : "", finding_heading(finding, i).text);
        write_paragraph(3, finding->text, out);
        buffer_add_string(out, "   $ ");
        finding_write_command(finding, command_of(listing), out);
        buffer_add_byte(out, '\n');
    }
    if (findings->items.count == 0)
        write_paragraph(0, findings->all_clear, out);
    for (size_t i = 0; i < findings->notes.count; i++) {
        buffer_add_string(out, i ? "" : "\n");
        write_paragraph(0, findings->notes.items[i], out);
    }
}

static bool deliver(const struct listing *listing, struct error *err)
{
    const struct options *options = listing->options;
    enum table_format format = options->has_format ? options->format : TABLE_TEXT;
    if (format != TABLE_TEXT && format != TABLE_JSON) {
        table_list tables = {0};
        bool ok =
            table_list_add(&tables, findings_table(&listing->findings, listing->trace, err)) &&
            console_deliver_tables(options, &tables, listing->window, format, err);
        table_list_free(&tables);
        return ok;
    }
    struct buffer result = {0};
    if (format == TABLE_JSON)
        write_json(listing, &result);
    else
        write_text(listing, &result);
    bool ok = console_deliver(options, &result, err);
    buffer_free(&result);
    return ok;
}

bool findings_command(const struct options *options, struct error *err)
{
    struct opened opened;
    if (!opened_from(options, &opened, err))
        return false;
    struct listing listing = {
        .options = options, .trace = opened.trace, .window = opened.request.selection.window};
    console_warnings(opened.trace);
    bool ok = findings_compute(&opened.request, &listing.findings, err) && deliver(&listing, err);
    findings_free(&listing.findings);
    opened_close(&opened);
    return ok;
}
