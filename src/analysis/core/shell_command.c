#include "layup/analysis/shell_command.h"

#include "layup/base/number.h"

static void add_path(const char *folder, const char *path, struct buffer *out)
{
    struct buffer whole = {0};
    if (folder && path[0] != '/' && strcmp(path, "-") != 0)
        buffer_printf(&whole, "%s%s", folder, text_ends(text_of(folder), "/") ? "" : "/");
    buffer_add_string(&whole, path);
    buffer_add_byte(out, ' ');
    buffer_add_shell_path(out, buffer_string(&whole));
    buffer_free(&whole);
}

static void add_option(const char *name, const char *value, struct buffer *out)
{
    if (!value)
        return;
    buffer_printf(out, " --%s ", name);
    buffer_add_shell_word(out, value);
}

static void add_selection(const struct shell_command *line, struct buffer *out)
{
    if (line->has_from)
        add_option("from", format_time_exactly(line->from).text, out);
    if (line->has_to)
        add_option("to", format_time_exactly(line->to).text, out);
    add_option("view", line->view, out);
    add_option("rows", line->rows, out);
    add_option("hide", line->hide, out);
    add_option("where", line->where, out);
    add_option("counter", line->counter, out);
    add_option("step", line->step, out);
}

static void add_arrangement(const struct shell_command *line, struct buffer *out)
{
    add_option("sort", line->sort, out);
    buffer_add_string(out, line->reverse ? " --reverse" : "");
    if (range_length(line->sort_window) > 0)
        buffer_printf(out, " --sort-window %s,%s", format_time_exactly(line->sort_window.from).text,
                      format_time_exactly(line->sort_window.to).text);
    for (size_t i = 0; i < line->pins.count; i++)
        add_option("pin", line->pins.items[i], out);
    for (size_t i = 0; i < line->opened.count; i++)
        add_option("open", line->opened.items[i], out);
    add_option("color-by", line->colour_by, out);
}

void shell_command_write(const struct shell_command *line, struct buffer *out)
{
    struct buffer words = {0}; /* each after a space */
    if (line->command)
        buffer_printf(&words, " layup%s%s", *line->command ? " " : "", line->command);
    for (size_t i = 0; i < line->paths.count; i++)
        add_path(line->base_folder, line->paths.items[i], &words);
    add_option("input-format", line->input_format, &words);
    add_option("unit", line->unit, &words);
    add_option("columns", line->columns, &words);
    add_option("align", line->align, &words);
    add_selection(line, &words);
    buffer_add_string(&words, line->connected ? " --connected" : "");
    add_arrangement(line, &words);
    add_option("report", line->report, &words);
    add_option("table", line->table, &words);
    add_option("state", line->state, &words);
    add_option("what-if", line->what_if, &words);
    if (line->bins)
        buffer_printf(&words, " --bins %zu", line->bins);
    if (line->limit)
        buffer_printf(&words, " --limit %zu", line->limit);
    if (line->query) {
        buffer_add_string(&words, line->query[0] == '-' ? " -- " : " ");
        buffer_add_shell_word(&words, line->query);
    }
    buffer_add_text(out, text_after(buffer_text(&words), 1));
    buffer_free(&words);
}
