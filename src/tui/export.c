/* Saves or copies what the scene shows: as `layup export` does, or as a report. */
#include "layup/analysis/export.h"
#include "app.h"
#include "layup/base/file.h"
#include "layup/render/grid_svg.h"
#include "report.h"
#include "terminal.h"

#include <stdio.h>
#include <sys/stat.h>

typedef bool export_writer(const struct share_request *request, struct buffer *out,
                           struct error *err);

struct export_work {
    struct work work;
    struct share_request request;
    export_writer *write; /* of a report; NULL for the formats of `layup export` */
    struct buffer text;
    bool may_replace;
    char path[PROMPT_LIMIT]; /* "" for the clipboard */
};

/* Their addresses name the queues. */
static const char save_queue = 's', copy_queue = 'c';

static export_writer *writer_for(const char *path)
{
    if (!*path || text_ends(text_of(path), ".txt"))
        return report_write_text;
    return text_ends(text_of(path), ".md") ? report_write_markdown : NULL;
}

/* A name with any other ending gets the tables. */
static bool save_as_export(const struct share_request *request, const char *path, struct error *err)
{
    enum export_format format;
    struct error unknown;
    if (!export_format_of(path, &format, &unknown))
        format = EXPORT_STATS;
    struct inquiry inquiry = scene_inquiry(&request->scene, request->cancel);
    if (format != EXPORT_SVG)
        return export_save(&inquiry, format, path, err);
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

static bool is_a_source(const struct trace *trace, const char *path)
{
    struct stat target, source;
    if (stat(path, &target) != 0)
        return false;
    for (size_t i = 0; i < trace->source_count; i++)
        if (stat(trace->sources[i].path, &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return true;
    return false;
}

static bool run_export(struct work *work, struct error *err)
{
    struct export_work *self = (struct export_work *)work;
    if (self->write && !self->write(&self->request, &self->text, err))
        return false;
    if (self->text.failed)
        return fail_memory(err);
    if (!*self->path)
        return true;
    if (!self->may_replace && exists(self->path))
        return fail(err, "%s has appeared meanwhile, and was left as it is", self->path);
    if (!self->write)
        return save_as_export(&self->request, self->path, err);
    return file_save(self->path, buffer_text(&self->text), err);
}

static void finish_save(struct app *app, const struct export_work *self)
{
    const struct work *work = &self->work;
    if (work->has_succeeded && work->stage->stored) {
        app_say(app, ROLE_BAR, "Saved %s", self->path);
    } else if (work->has_succeeded) {
        struct buffer options = {0};
        report_write_selection(&self->request.scene, false, &options);
        app_say(app, ROLE_BAR, "Saved %s (%s)", self->path, buffer_string(&options));
        buffer_free(&options);
    } else if (is_cancelled(&work->cancel)) {
        app_say(app, ROLE_BAR_WARNING, "Not saved: %s was cancelled", self->path);
    } else if (app->is_quitting) {
        fail(app->failure, "not saved: %s", work->failure.message);
        app->has_failed = true;
    } else {
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s", work->failure.message);
    }
}

static void finish_copy(struct app *app, const struct export_work *self)
{
    if (!self->work.has_succeeded)
        app_say(app, ROLE_BAR_ERROR, "Not copied: %s", self->work.failure.message);
    else if (terminal_copy(app->terminal, buffer_string(&self->text)))
        app_say(app, ROLE_BAR,
                "Report sent to the terminal's clipboard; if it is not there, :export x.txt");
    else
        app_say(app, ROLE_BAR_ERROR, "Not copied; :export x.txt saves the same");
}

static void finish_export(struct app *app, struct work *work)
{
    struct export_work *self = (struct export_work *)work;
    if (*self->path)
        finish_save(app, self);
    else if (app->terminal && !is_cancelled(&work->cancel))
        finish_copy(app, self);
    buffer_free(&self->text);
    free(self);
}

static void start_export(struct app *app, const char *path, bool may_replace)
{
    struct export_work *self = allocate(1, sizeof *self);
    if (!self) {
        app_say(app, ROLE_BAR_ERROR, "Out of memory");
        return;
    }
    self->work.run = run_export;
    self->work.finish = finish_export;
    self->work.queue = *path ? &save_queue : &copy_queue;
    self->work.outlasts_quit = *path != 0;
    self->request = (struct share_request){app->scene, app->source->arguments, &self->work.cancel};
    self->write = writer_for(path);
    self->may_replace = may_replace;
    snprintf(self->path, sizeof self->path, "%s", path);
    app_say(app, ROLE_BAR_WARNING, *path ? "Saving %s… Esc cancels" : "Writing the report…%s",
            path);
    work_start(app, &self->work);
}

void export_copy(struct app *app)
{
    work_cancel_queue(app, &copy_queue); /* the clipboard keeps only the last report */
    start_export(app, "", false);
}

bool export_cancel(struct app *app)
{
    return work_cancel_queue(app, &save_queue);
}

void export_announce_unfinished(const struct app *app)
{
    for (const struct work *work = app->works; work; work = work->next) {
        if (work->queue != &save_queue || work->is_done || is_cancelled(&work->cancel))
            continue;
        struct buffer path = {0};
        buffer_add_safe(&path, text_of(((const struct export_work *)work)->path));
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
    if (!path_expand(text_of(typed_path), path, sizeof path) || !*path)
        app_say(app, ROLE_BAR_ERROR, "Not saved: the name is %s", *path ? "too long" : "empty");
    else if (is_a_source(app->scene.stage->trace, path))
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s is the trace itself", path);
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
    const char *stem = app->scene.stage->title;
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
