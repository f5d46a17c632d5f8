#include "layup/render/ticket.h"

#include "layup/analysis/pivot.h"
#include "layup/analysis/table_writer.h"
#include "layup/base/lines.h"
#include "layup/render/frame.h"

enum { REPORT_WIDTH = 100, LEAST_HEIGHT = 12, MOST_HEIGHT = 70, LINES_BESIDE_ROWS = 6 };
enum { LISTED_STATES = 30 };

static void write_command(const struct share_request *request, struct shell_command line,
                          struct buffer *out)
{
    line.base_folder = request->folder;
    shell_command_write(&line, out);
    buffer_add_byte(out, '\n');
}

static bool draw_scene(const struct scene *scene, const atomic_bool *cancel, struct buffer *out,
                       struct error *err)
{
    struct results results = {0};
    struct grid grid = {0};
    bool ok =
        frame_compute(scene, &results, cancel, err) && frame_render(scene, &results, &grid, err);
    if (ok)
        grid_write(&grid, true, out);
    grid_free(&grid);
    results_free(&results);
    return ok;
}

static bool write_timeline(const struct share_request *request, struct buffer *out,
                           struct error *err)
{
    const struct scene *seen = &request->scene;
    struct buffer problems = {0};
    struct theme *theme = theme_load(NULL, COLOURS_NONE, &problems, err);
    buffer_free(&problems);
    struct view_options lettered = seen->model->options;
    lettered.theme = theme;
    lettered.colouring = BY_STATE;
    const struct view_model *model = theme ? view_model_with_options(seen->model, &lettered) : NULL;

    bool ok = model != NULL;
    if (ok) {
        size_t lines = scene_band_list(seen)->count + LINES_BESIDE_ROWS;
        struct scene scene = scene_new(model, scene_focus_range(seen), seen->view, REPORT_WIDTH,
                                       (int)CLAMP(lines, LEAST_HEIGHT, MOST_HEIGHT));
        scene.headline = seen->headline;
        scene.hides_messages = true;
        scene.cursor_band = seen->cursor_band;
        scene.first_band = seen->first_band;
        if (seen->cursor_time >= scene.window.from && seen->cursor_time < scene.window.to)
            scene.cursor_time = seen->cursor_time;
        scene_settle(&scene);
        ok = draw_scene(&scene, request->cancel, out, err);
    }
    view_model_unref(model);
    theme_unref(theme);
    return ok;
}

/* Sorts the longest times of a table of one column to the top, and drops the rest. */
static void keep_largest(struct table *table)
{
    size_t kept = MIN(table->row_count, LISTED_STATES);
    for (size_t place = 0; place < kept && table->column_count == 1; place++) {
        size_t largest = place;
        for (size_t row = place + 1; row < table->row_count; row++)
            if (table->values[row].integer > table->values[largest].integer)
                largest = row;
        struct label label = table->rows[largest];
        struct value value = table->values[largest];
        table->rows[largest] = table->rows[place];
        table->values[largest] = table->values[place];
        table->rows[place] = label;
        table->values[place] = value;
    }
    if (kept < table->row_count)
        table_add_note(table, "These are the %zu largest of %s states.", kept,
                       format_count(table->row_count).text);
    table->row_count = kept;
}

static bool write_table(const struct share_request *request, enum table_format format,
                        struct buffer *out, struct error *err)
{
    const struct pane_tables *pane = &request->pane;
    if (pane->tables.count) {
        tables_write(pane->tables.items, pane->tables.count, pane->request.selection.window, format,
                     out);
        return true;
    }
    struct analysis_request analysis = scene_request(&request->scene, request->cancel);
    struct table *table;
    if (!pivot_compute(&analysis, &(const char *){"type/all"}, 1, &table, err))
        return false;
    keep_largest(table);
    tables_write(&table, 1, analysis.selection.window, format, out);
    table_free(table);
    return true;
}

/* Markdown's indented block, unlike a fenced one, cannot be ended by a name from the trace. */
static void add_block(struct buffer *out, struct buffer *block, enum table_format format)
{
    for (struct text rest = buffer_text(block), line; text_next_line(&rest, &line);)
        buffer_printf(out, "%s%.*s\n", format == TABLE_MARKDOWN ? "    " : "", TEXT_ARGS(line));
    buffer_free(block);
}

static bool write_report(const struct share_request *request, enum table_format format,
                         struct buffer *out, struct error *err)
{
    struct buffer block = {0};
    bool ok = request->scene.model->stored || write_timeline(request, &block, err);
    buffer_add_string(&block, block.size ? "\n" : "");
    add_block(out, &block, format);
    if (!ok || !write_table(request, format, out, err))
        return false;
    if (request->pane.tables.count && request->pane.command.command &&
        !request->scene.model->stored) {
        buffer_add_string(out, "\nTo print these figures again:\n\n");
        write_command(request, request->pane.command, &block);
        add_block(out, &block, format);
    }
    struct arena arena = {0};
    buffer_add_string(out, "\nTo see this again:\n\n");
    write_command(request, scene_viewer_command(&request->scene, &arena), &block);
    arena_free(&arena);
    add_block(out, &block, format);
    return true;
}

bool report_write_text(const struct share_request *request, struct buffer *out, struct error *err)
{
    return write_report(request, TABLE_TEXT, out, err);
}

bool report_write_markdown(const struct share_request *request, struct buffer *out,
                           struct error *err)
{
    return write_report(request, TABLE_MARKDOWN, out, err);
}
