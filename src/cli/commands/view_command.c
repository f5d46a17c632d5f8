/* layup FILE...: the viewer. */
#include "cache_repair.h"
#include "cli/common/console.h"
#include "cli/common/importing.h"
#include "cli/common/progress.h"
#include "cli/common/trace_picker.h"
#include "cli/common/view_setup.h"
#include "commands.h"

#include "layup/tui/viewer.h"

#include <poll.h>
#include <unistd.h>

struct files {
    const struct options *options;
    struct follower *follower;
};

static void pass_progress(void *context, const struct import_progress *progress)
{
    enum { WIDTH = 64 }; /* leaves a narrow footer space to say how to cancel */
    const struct reopening *reopening = context;
    struct buffer line = {0};
    progress_describe(progress, WIDTH, &line);
    reopening->progress(reopening->context, buffer_string(&line));
    buffer_free(&line);
}

static const struct document *open_again(const void *context, const struct reopening *reopening,
                                         struct error *err)
{
    const struct files *files = context;
    struct reopening listener = *reopening;
    struct import_request import = import_request_from(files->options);
    import.reading.connected = reopening->is_connected;
    import.refresh = reopening->distrusts_cache;
    import.byte_budget = reopening->byte_budget;
    import.cancel = reopening->cancel;
    import.follower = reopening->is_growing ? files->follower : NULL;
    import.progress = reopening->progress ? pass_progress : NULL;
    import.context = &listener;

    struct store *store = open_aligned(&import, err);
    return store ? document_new(store) : NULL;
}

static uint64_t stamp_files(const void *files)
{
    struct import_request import = import_request_from(((const struct files *)files)->options);
    return import_stamp(&import);
}

static bool run_viewer(const struct options *options, int news, struct view_setup *setup,
                       struct error *err)
{
    char *folder = getcwd(NULL, 0);
    struct buffer identity = {0};
    write_identity(options, &identity);

    struct files files = {options, follower_new()};
    struct viewer_source source = {open_again, &files, stamp_files, .hide_pattern = options->hide,
                                   .pipe_name = find_pipe(options)};
    source.folder = folder;
    source.news = news;
    source.note = setup->note.data;
    setup->scene.is_following = options->follow;
    source.identity = source.pipe_name ? NULL : buffer_string(&identity);
    if (source.identity && options->paths.count == 1)
        trace_picker_remember(source.identity);
    bool ok = viewer_run(&setup->scene, &source, buffer_string(&setup->theme_problems), err);
    follower_free(files.follower);
    free(folder);
    buffer_free(&identity);
    return ok;
}

/* These options name times, rows or states, which the start of a trace may not have. */
static bool needs_whole_trace(const struct options *options)
{
    return options->has_from || options->has_to || options->has_step_number || options->rows ||
           options->hide || options->where || options->counter || options->layout ||
           options->sort || options->pins.count || options->opened.count ||
           options->alignment != ALIGN_CLOCK;
}

/* A job that has just been started has written nothing yet. */
static bool open_when_written(const struct options *options, int news, struct term_caps caps,
                              struct view_setup *setup, struct error *err)
{
    enum { PAUSE_MS = 200 };
    const struct files files = {options, NULL};
    for (bool has_said = false;; has_said = true) {
        struct pollfd job = {news ? news : -1, 0, 0};
        bool has_job_ended = poll(&job, 1, 0) > 0;
        uint64_t stamp = options->follow ? stamp_files(&files) : 0;
        if (view_setup_open(options, caps, setup, err))
            return true;
        if (!options->follow || has_job_ended || err->kind == ERROR_USAGE ||
            err->kind == ERROR_CANCELLED)
            return false;
        if (!has_said && !news)
            console_warning("%s; waiting for more, until Ctrl-C", err->message);
        while (stamp_files(&files) == stamp && poll(&job, 1, PAUSE_MS) <= 0)
            continue;
    }
}

bool view_job(const struct options *given, int news, struct error *err)
{
    enum { FIRST_BYTES = 4 << 20 }; /* some 30 ms */
    struct options first = *given;
    const struct options *options = &first;
    if (given->follow && find_pipe(given))
        return fail_as(err, ERROR_USAGE,
                       "--follow: %s is a pipe; save it to a file, and follow that",
                       find_pipe(given));
    first.byte_budget = needs_whole_trace(given) ? 0 : FIRST_BYTES;
    enum colour_depth depth = wants_colour(options, true) ? viewer_colour_depth() : COLOURS_NONE;
    struct view_setup setup;
    if (!open_when_written(options, news, (struct term_caps){.depth = depth}, &setup, err))
        return false;

    if (!news) /* what they say of a job that has only begun is soon out of date */
        console_warnings(setup.scene.model->trace);
    bool ok = run_viewer(options, news, &setup, err);
    view_setup_close(&setup);
    return ok;
}

bool view_command(const struct options *options, struct error *err)
{
    return view_job(options, 0, err);
}
