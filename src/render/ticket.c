#include "layup/render/ticket.h"

#include "layup/analysis/findings.h"
#include "layup/analysis/pivot.h"
#include "layup/base/lines.h"
#include "layup/base/markdown.h"
#include "layup/base/wrap.h"
#include "layup/render/arrangement.h"
#include "layup/render/pane.h"

enum { REPORT_WIDTH = 100, LEAST_HEIGHT = 12, MOST_HEIGHT = 70, LINES_BESIDE_ROWS = 6 };
enum { LISTED_STATES = 30, LISTED_FINDINGS = 3, LISTED_WARNINGS = 5 };

struct writer {
    const struct ticket *ticket;
    enum table_format format;
    uint32_t culprit; /* a rank, or NO_ID */
    struct arena arena;
    struct buffer *out;
    struct error *err;
};

/* Every line begins with layup's own words, so that no name can make it a heading or a list. */
static void add_line(struct writer *self, const char *text)
{
    bool is_item = text_starts(text_of(text), "- ");
    if (self->format == TABLE_MARKDOWN) {
        markdown_add_text(self->out, text_of(text));
        buffer_add_byte(self->out, '\n');
    } else {
        buffer_add_wrapped(self->out, text_of(text), 0, is_item ? 2 : 0, REPORT_WIDTH,
                           WRAP_KEEP_UNITS);
    }
}

static void add_paragraph(struct writer *self, const char *text)
{
    add_line(self, text);
    buffer_add_byte(self->out, '\n');
}

/* Markdown's indented block, unlike a fenced one, cannot be ended by a name from the trace. */
static void add_block(struct writer *self, struct buffer *block)
{
    for (struct text rest = buffer_text(block), line; text_next_line(&rest, &line);)
        buffer_printf(self->out, "%s%.*s\n", self->format == TABLE_MARKDOWN ? "    " : "",
                      TEXT_ARGS(line));
    buffer_free(block);
}

static void add_command(struct writer *self, const char *purpose, struct shell_command line)
{
    struct buffer block = {0};
    line.base_folder = self->ticket->folder;
    shell_command_write(&line, &block);
    buffer_printf(self->out, "\n%s:\n\n", purpose);
    add_block(self, &block);
}

/* ---- Words ---- */

static void add_finding(struct writer *self, const struct finding *finding, size_t index)
{
    const struct scene *scene = &self->ticket->scene;
    struct shell_command line = scene->source ? *scene->source : (struct shell_command){0};
    line = (struct shell_command){.paths = line.paths,
                                  .base_folder = self->ticket->folder,
                                  .input_format = line.input_format,
                                  .unit = line.unit,
                                  .columns = line.columns,
                                  .align = line.align,
                                  .connected = scene->model->is_connected,
                                  .step = line.step};
    add_paragraph(self, arena_printf(&self->arena, "Finding %s. %s",
                                     finding_heading(finding, index).text, finding->text));
    struct buffer block = {0};
    buffer_add_string(&block, "$ ");
    finding_write_command(finding, line, &block);
    add_block(self, &block);
    buffer_add_byte(self->out, '\n');
}

/* Like the headline, they are of the whole run, and a failure to find them is only told. */
static bool add_findings(struct writer *self)
{
    const struct scene *scene = &self->ticket->scene;
    struct analysis_request request = scene_request(scene, self->ticket->cancel);
    request.selection = (struct selection){.window = scene_whole_run(scene), .view = VIEW_RANK};
    struct findings findings = {0};
    bool ok = findings_compute(&request, &findings, self->err);
    size_t count = ok ? findings.items.count : 0;
    for (size_t i = 0; i < MIN(count, LISTED_FINDINGS); i++)
        add_finding(self, &findings.items.items[i], i);
    if (count)
        self->culprit = findings.items.items[0].rank;
    else
        add_paragraph(self,
                      ok ? findings.all_clear
                         : arena_printf(&self->arena, "Findings failed: %s", self->err->message));

    const struct trace *trace = scene->model->trace;
    if (ok)
        add_paragraph(
            self,
            arena_printf(&self->arena, "That is for the whole run, which lasted %s%s.%s%s",
                         format_duration(trace->span).text,
                         count > LISTED_FINDINGS ? "; layup findings lists more" : "",
                         findings.summary ? " " : "", findings.summary ? findings.summary : ""));
    findings_free(&findings);
    for (size_t i = 0; i < MIN(trace->warning_count, LISTED_WARNINGS); i++)
        add_paragraph(self, arena_printf(&self->arena, "Warning %zu of %zu: %s", i + 1,
                                         trace->warning_count, trace->warnings[i]));
    return ok || (self->err->kind != ERROR_CANCELLED && self->err->kind != ERROR_DAMAGED);
}

static void add_marks(struct writer *self)
{
    struct flags marks = self->ticket->marks;
    if (marks.count)
        add_paragraph(self, "Marks:");
    for (const struct flag *mark = marks.items; marks.count && mark < marks.items + marks.count;
         mark++) {
        const char *row = arena_printf(&self->arena, " on row %s of the %s view", mark->row,
                                       view_name(mark->view));
        add_line(self, arena_printf(&self->arena, "- At %s%s, \"%s\"%s%s",
                                    format_time_exactly(mark->time).text, *mark->row ? row : "",
                                    mark->name, *mark->note ? ": " : "", mark->note));
    }
    buffer_add_string(self->out, marks.count ? "\n" : "");
}

/* ---- The picture ---- */

static void add_caption(struct writer *self, const struct scene *scene)
{
    const struct row_order *sort = &scene->model->options.sort;
    struct buffer text = {0};
    buffer_printf(&text, "The timeline has a letter for each state, and a row for each %s.",
                  view_name(scene->view));
    if (sort->rows && sort->view == scene->view)
        buffer_printf(&text, " Rows are sorted by %s%s, %s first.",
                      trace_find_state(scene->model->trace, sort->key) == NO_ID ? ""
                                                                                : "their time in ",
                      sort->key, sort->is_reversed ? "lowest" : "highest");
    if (scene_band_list(scene)->pinned_count)
        buffer_add_string(&text, " Those with a star are pinned.");
    if (scene_band_list(scene)->is_fitted)
        buffer_add_string(&text, " A line marked /N shows the most unusual of N rows.");
    add_paragraph(self, buffer_string(&text));
    buffer_free(&text);
}

static bool add_frame(struct writer *self, const struct scene *scene)
{
    struct results results = {0};
    struct grid grid = {0};
    bool ok = frame_compute(scene, &results, self->ticket->cancel, self->err) &&
              frame_render(scene, &results, &grid, self->err);
    if (ok) {
        struct buffer block = {0};
        annotations_draw(scene, &results, self->ticket->marks.items, self->ticket->marks.count,
                         &grid);
        grid_write(&grid, true, &block);
        add_caption(self, scene);
        add_block(self, &block);
        buffer_add_byte(self->out, '\n');
    }
    grid_free(&grid);
    results_free(&results);
    return ok;
}

/* The rows are fitted just where the command would fit them. */
static bool add_timeline(struct writer *self)
{
    const struct scene *seen = &self->ticket->scene;
    struct buffer problems = {0};
    struct theme *theme = theme_load(NULL, COLOURS_NONE, &problems, self->err);
    buffer_free(&problems);
    if (!theme)
        return false;
    struct view_options lettered = seen->model->options;
    lettered.theme = theme;
    lettered.colouring = BY_STATE;
    lettered.fit.lines = 0;
    lettered.fit.score = NULL;
    struct scene moved = *seen;
    scene_set_model(&moved, view_model_with_options(seen->model, &lettered));
    theme_unref(theme);

    size_t lines = scene_band_list(&moved)->count + LINES_BESIDE_ROWS;
    struct scene scene = scene_new(moved.model, scene_focus_range(seen), seen->view, REPORT_WIDTH,
                                   (int)CLAMP(lines, LEAST_HEIGHT, MOST_HEIGHT));
    scene.headline = (struct headline){scene.model->document->id, .is_fresh = true,
                                       .span = scene.model->trace->span, .rank = self->culprit};
    scene.hides_messages = true;
    scene.cursor_band = moved.cursor_band;
    scene.first_band = moved.first_band;
    if (seen->cursor_time >= scene.window.from && seen->cursor_time < scene.window.to)
        scene.cursor_time = seen->cursor_time;
    scene_settle(&scene);
    bool ok = arrange_fit(&scene, self->ticket->cancel, self->err) && add_frame(self, &scene);
    view_model_unref(scene.model);
    return ok;
}

/* ---- Tables ---- */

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

static bool time_by_state(struct writer *self, struct pane_tables *pane)
{
    struct table *table;
    pane->request = scene_request(&self->ticket->scene, self->ticket->cancel);
    if (!pivot_compute(&pane->request, &(const char *){"type/all"}, 1, &table, self->err))
        return false;
    table_add_note(table, "Each state's exclusive time, added up over the shown threads.");
    keep_largest(table);
    return table_list_add(&pane->tables, table);
}

/* In the heading of a column that has only times, and otherwise in a note. */
static void give_units(struct table *table)
{
    bool is_mixed = false;
    for (size_t column = 0; column < table->column_count; column++) {
        size_t times = 0, others = 0;
        for (size_t row = 0; row < table->row_count; row++) {
            enum value_type type = table_at(table, row, column)->type;
            times += type == VALUE_TIME;
            others += type != VALUE_TIME && type != VALUE_NONE;
        }
        is_mixed |= times && others;
        if (times && !others)
            table->columns[column].text =
                arena_printf(&table->arena, "%s (s)", table->columns[column].text);
    }
    if (is_mixed)
        table_add_note(table, "Times are in seconds.");
}

static bool add_tables(struct writer *self)
{
    const struct scene *scene = &self->ticket->scene;
    struct pane_tables pane;
    bool ok = pane_tables_compute(scene, self->ticket->cancel, &pane, self->err);
    bool has_command = ok && pane.tables.count && pane.command.command && !scene->model->stored;
    ok = ok && (pane.tables.count || time_by_state(self, &pane));
    struct range window = pane.request.selection.window;
    const char *where = scene->model->options.where;
    for (size_t i = 0; ok && i < pane.tables.count; i++)
        give_units(pane.tables.items[i]);
    if (ok && !scene->model->stored)
        add_paragraph(self,
                      arena_printf(&self->arena, "The figures are for the time from %s to %s%s%s.",
                                   format_time_exactly(window.from).text,
                                   format_time_exactly(window.to).text,
                                   where ? ", and the condition " : "", where ? where : ""));
    if (ok)
        tables_write(pane.tables.items, pane.tables.count, window, self->format, self->out);
    if (has_command)
        add_command(self, "To print these figures again", pane.command);
    pane_tables_free(&pane);
    return ok;
}

bool ticket_format_of(const char *path, enum table_format *format)
{
    struct text ending = text_of(strrchr(path, '.'));
    *format = text_is_any_case(ending, ".md") ? TABLE_MARKDOWN : TABLE_TEXT;
    return *format == TABLE_MARKDOWN || text_is_any_case(ending, ".txt");
}

bool ticket_write(const struct ticket *ticket, enum table_format format, struct buffer *out,
                  struct error *err)
{
    struct writer self = {ticket, format, NO_ID, .out = out, .err = err};
    bool has_timeline = !ticket->scene.model->stored;
    bool ok = !has_timeline || add_findings(&self);
    add_marks(&self);
    ok = ok && (!has_timeline || add_timeline(&self)) && add_tables(&self);
    if (ok)
        add_command(&self, "To see this again", scene_viewer_command(&ticket->scene, &self.arena));
    arena_free(&self.arena);
    return ok;
}
