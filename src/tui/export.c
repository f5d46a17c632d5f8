/* Saves the window's six tables, or a file's own, as `layup stats --format stats` writes them. */
#include "app.h"
#include "layup/analysis/pivot.h"
#include "layup/analysis/table_writer.h"
#include "layup/base/file.h"

#include <stdio.h>
#include <sys/stat.h>

struct export_work {
    struct work work;
    struct scene scene;
    bool may_replace;
    char path[PROMPT_LIMIT];
};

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

static bool save(const struct export_work *self, const struct buffer *text, struct error *err)
{
    if (text->failed)
        return fail_memory(err);
    if (!self->may_replace && exists(self->path))
        return fail(err, "%s has appeared meanwhile, and was left as it is", self->path);
    return file_save(self->path, buffer_text(text), err);
}

static bool run_export(struct work *work, struct error *err)
{
    const struct export_work *self = (struct export_work *)work;
    struct inquiry inquiry = scene_inquiry(&self->scene, &work->cancel);
    const struct stage *stage = self->scene.stage;
    size_t count = stage->stored ? stage->trace->table_count : STANDARD_TABLE_COUNT;
    struct table **tables = allocate(count, sizeof *tables);
    if (!tables)
        return fail_memory(err);
    bool ok = stage->stored ? pivot_copy_stored(&inquiry, tables, err)
                            : pivot_compute(&inquiry, standard_tables, count, tables, err);

    struct buffer text = {0};
    if (ok) {
        tables_write(tables, count, self->scene.window, TABLE_STATS, &text);
        for (size_t i = 0; i < count; i++)
            table_free(tables[i]);
        ok = save(self, &text, err);
    }
    free(tables);
    buffer_free(&text);
    return ok;
}

static void finish_export(struct app *app, struct work *work)
{
    struct export_work *self = (struct export_work *)work;
    struct range window = self->scene.window;
    if (work->has_succeeded && work->stage->stored) {
        app_say(app, ROLE_BAR, "Saved %s", self->path);
    } else if (work->has_succeeded) {
        app_say(app, ROLE_BAR, "Saved %s (--from %s --to %s%s)", self->path,
                format_time_exactly(window.from).text, format_time_exactly(window.to).text,
                work->stage->is_connected ? " --connected" : "");
    } else if (app->is_quitting) {
        *app->failure = work->failure;
        app->has_failed = true;
    } else {
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s", work->failure.message);
    }
    free(self);
}

static void start_export(struct app *app, const char *path, bool may_replace)
{
    struct export_work *self = allocate(1, sizeof *self);
    if (!self) {
        app_say(app, ROLE_BAR_ERROR, "Not saved: out of memory");
        return;
    }
    self->work.run = run_export;
    self->work.finish = finish_export;
    self->work.outlasts_quit = true;
    self->scene = app->scene;
    self->may_replace = may_replace;
    snprintf(self->path, sizeof self->path, "%s", path);
    app_say(app, ROLE_BAR_WARNING, "Saving %s…", path);
    work_start(app, &self->work);
}

static void replace_file(struct app *app, const char *path)
{
    start_export(app, path, true);
}

static void ask_for_path(struct app *app, const char *suggestion);

static void take_path(struct app *app, const char *typed)
{
    char path[PROMPT_LIMIT];
    const char *home = getenv("HOME");
    bool is_in_home = home && text_starts(text_of(typed), "~/");
    int size = snprintf(path, sizeof path, "%s%s", is_in_home ? home : "", typed + is_in_home);

    if (size == 0 || size >= PROMPT_LIMIT)
        app_say(app, ROLE_BAR_ERROR, "Not saved: the name is %s", size ? "too long" : "empty");
    else if (is_a_source(app->scene.stage->trace, path))
        app_say(app, ROLE_BAR_ERROR, "Not saved: %s is the trace itself", path);
    else if (exists(path))
        prompt_confirm(app, path, "exists. Replace it?", replace_file, ask_for_path);
    else
        start_export(app, path, false);
}

static void ask_for_path(struct app *app, const char *suggestion)
{
    prompt_open(app, "Export to:", suggestion, take_path);
}

/* Offers the trace's name with a new ending, and with a number where that is taken. */
void export_ask(struct app *app)
{
    enum { LONGEST_STEM = 100, NUMBER_LIMIT = 1000 };
    const struct trace *trace = app->scene.stage->trace;
    const char *stem = trace->source_count ? path_last_part(trace->sources[0].path) : "";
    size_t length = strcspn(stem, ".");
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
