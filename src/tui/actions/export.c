#include "export.h"

#include "layup/analysis/export.h"
#include "layup/analysis/table_writer.h"
#include "layup/base/file.h"
#include "layup/import/overwrite.h"
#include "layup/render/pane.h"
#include "layup/render/ticket.h"
#include "tui/term/terminal.h"

#include <stdio.h>
#include <sys/stat.h>

struct export_task {
    struct task task;
    struct ticket request; /* its scene is that of every kind of export */
    struct arena arena;    /* for its marks */
    struct pane_tables pane;
    bool is_ticket; /* else it is in a format of `layup export` */
    enum table_format ticket_format;
    struct buffer text;
    bool may_replace, is_of_pane;
    char path[PROMPT_LIMIT]; /* "" for the clipboard */
};

/* A name with any other ending gets the tables. */
static enum export_format format_for(const char *path)
{
    enum export_format format;
    struct error unknown;
    return export_format_of(path, &format, &unknown) ? format : EXPORT_STATS;
}

static bool save_as_export(const struct ticket *request, const char *path, struct error *err)
{
    enum export_format format = format_for(path);
    struct analysis_request analysis = scene_request(&request->scene, request->cancel);
    if (format != EXPORT_SVG)
        return export_save(&analysis, format, path, err);
    struct scene still = request->scene;
    still.is_interactive = false;
    scene_settle(&still);
    return frame_save_svg(&still, path, err);
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Writes a report or the pane's tables into `text`. Other exports are written straight to the file.
 */
static bool write_text(struct export_task *self, struct error *err)
{
    struct pane_tables *pane = &self->pane;
    enum export_format format = format_for(self->path);
    if (self->is_ticket)
        return ticket_write(&self->request, self->ticket_format, &self->text, err);
    if (format != EXPORT_STATS && format != EXPORT_CSV)
        return true;
    if (!pane_tables_compute(&self->request.scene, self->request.cancel, pane, err))
        return false;
    self->is_of_pane = pane->tables.count && !(pane->are_standard && format == EXPORT_STATS);
    if (self->is_of_pane)
        tables_write(pane->tables.items, pane->tables.count, pane->request.selection.window,
                     format == EXPORT_CSV ? TABLE_CSV : TABLE_STATS, &self->text);
    return true;
}

static bool run_export(struct task *task, struct error *err)
{
    struct export_task *self = (struct export_task *)task;
    if (!write_text(self, err))
        return false;
    if (!*self->path)
        return true;
    if (!self->may_replace && exists(self->path))
        return fail(err, "%s has appeared meanwhile, and was left as it is", self->path);
    if (is_cancelled(&task->cancel))
        return fail_cancelled(err);
    if (!self->is_ticket && !self->is_of_pane)
        return save_as_export(&self->request, self->path, err);
    return file_save_marked(self->path, buffer_text(&self->text), err);
}

/* Says what the file holds: a pane, or the options that select the same. */
static void announce_saved(struct app *app, const struct export_task *self)
{
    struct scene scene = self->request.scene;
    const struct pane_tables *pane = &self->pane;
    if (self->is_of_pane) {
        /* A query's note says that rows were left out, and the file has no place for it. */
        const struct table *first = pane->tables.items[0];
        bool has_note = pane->command.query && first->notes.count;
        app_say(app, has_note ? ROLE_BAR_WARNING : ROLE_BAR, "Saved %s from the %s pane%s%s",
                self->path, pane_at(scene.pane)->name, has_note ? ". " : "",
                has_note ? first->notes.items[0] : "");
        return;
    }
    struct arena arena = {0};
    struct buffer options = {0};
    scene.source = NULL;
    struct shell_command line = scene_command(&scene, scene_focus_range(&scene), &arena);
    line.view = line.rows ? line.view : NULL;
    shell_command_write(&line, &options);
    app_say(app, ROLE_BAR, options.size ? "Saved %s (%s)" : "Saved %s%s", self->path,
            buffer_string(&options));
    buffer_free(&options);
    arena_free(&arena);
}

static void finish_save(struct app *app, struct task *task)
{
    const struct export_task *self = (struct export_task *)task;
    if (task->has_succeeded) {
        announce_saved(app, self);
    } else if (is_cancelled(&task->cancel)) {
        app_say(app, ROLE_BAR_WARNING, "Not saved: %s was cancelled", self->path);
    } else if (app->is_quitting) {
        fail(app->failure, "not saved: %s", task->failure.message);
        app->has_failed = true;
    } else {
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s", task->failure.message);
    }
}

static void finish_copy(struct app *app, struct task *task)
{
    const struct export_task *self = (struct export_task *)task;
    if (!app->terminal)
        return;
    if (!self->task.has_succeeded)
        app_say(app, ROLE_BAR_ERROR, "Not copied: %s", self->task.failure.message);
    else if (terminal_copy(app->terminal, buffer_string(&self->text)))
        app_say(app, ROLE_BAR,
                "Report sent to the terminal's clipboard; if it is not there, :export x.txt");
    else
        app_say(app, ROLE_BAR_ERROR, "Not copied; :export x.txt saves the same");
}

static void destroy_export(struct task *task)
{
    struct export_task *self = (struct export_task *)task;
    pane_tables_free(&self->pane);
    arena_free(&self->arena);
    buffer_free(&self->text);
}

static const struct task_type save_type = {.size = sizeof(struct export_task),
                                           .run = run_export,
                                           .finish = finish_save,
                                           .stale = finish_save,
                                           .destroy = destroy_export,
                                           .survives_quit = true};
static const struct task_type copy_type = {.size = sizeof(struct export_task),
                                           .run = run_export,
                                           .finish = finish_copy,
                                           .destroy = destroy_export};

static void start_export(struct app *app, const char *path, bool may_replace)
{
    if (!app_require_whole(app))
        return;
    struct export_task *self = task_add(app, *path ? &save_type : &copy_type, 0);
    self->request = (struct ticket){app->scene, bookmarks_as_flags(&app->marks, &self->arena),
                                    app->source->folder, &self->task.cancel};
    self->is_ticket = ticket_format_of(path, &self->ticket_format) || !*path;
    self->may_replace = may_replace;
    snprintf(self->path, sizeof self->path, "%s", path);
    app_say(app, ROLE_BAR_WARNING, *path ? "Saving %s… Esc cancels" : "Writing the report…%s",
            path);
}

void export_copy(struct app *app)
{
    task_cancel(app, &copy_type, 0); /* the clipboard keeps only the last report */
    start_export(app, "", false);
}

bool export_cancel(struct app *app)
{
    return task_cancel(app, &save_type, 0);
}

void export_announce_unfinished(const struct app *app)
{
    for (const struct task *task = app->tasks; task; task = task->next) {
        if (task->type != &save_type || task->is_done || is_cancelled(&task->cancel))
            continue;
        struct buffer path = {0};
        buffer_add_safe(&path, text_of(((const struct export_task *)task)->path));
        fprintf(stderr, "layup: finishing %s; Ctrl-C cancels\n", buffer_string(&path));
        buffer_free(&path);
    }
}

static void replace_file(struct app *app, const char *path)
{
    start_export(app, path, true);
}

static void ask_for_path(struct app *app, const char *suggestion);

void export_to(struct app *app, const char *typed_path)
{
    char path[PROMPT_LIMIT];
    struct error err;
    if (!path_expand(text_of(typed_path), path, sizeof path) || !*path)
        app_say(app, ROLE_BAR_ERROR, "Not saved: the name is %s", *path ? "too long" : "empty");
    else if (!overwrite_check_sources(path, app->scene.model->trace, &err) ||
             !overwrite_check(path, NULL, TEXT(""), &err))
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s", err.message);
    else if (exists(path))
        prompt_confirm(app, path, "exists. Replace it?", replace_file, ask_for_path);
    else
        start_export(app, path, false);
}

static void ask_for_path(struct app *app, const char *suggestion)
{
    prompt_open(app, "Export to:", suggestion, export_to);
    app->prompt.complete = complete_path;
    snprintf(app->prompt.note, sizeof app->prompt.note,
             ".stats .json .csv .svg .folded; .txt or .md for a report");
}

/* Offers the trace's name with a new ending, and with a number where that is taken. */
void export_ask(struct app *app)
{
    enum { LONGEST_STEM = 100, NUMBER_LIMIT = 1000 };
    const char *stem = app->scene.model->title;
    size_t length = strcspn(stem, "./ ");
    if (length == 0 || length > LONGEST_STEM || stem[0] == '-') {
        stem = "layup";
        length = strlen(stem);
    }
    char name[2 * LONGEST_STEM];
    snprintf(name, sizeof name, "%.*s.stats", (int)length, stem);
    for (int number = 2; number < NUMBER_LIMIT && exists(name); number++)
        snprintf(name, sizeof name, "%.*s-%d.stats", (int)length, stem, number);
    ask_for_path(app, name);
}
