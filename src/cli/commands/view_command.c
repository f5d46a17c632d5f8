/* layup FILE...: the viewer. */
#include "cache_repair.h"
#include "cli/common/console.h"
#include "cli/common/importing.h"
#include "cli/common/progress.h"
#include "cli/common/trace_picker.h"
#include "cli/common/view_setup.h"
#include "commands.h"

#include "layup/tui/viewer.h"

#include <errno.h>
#include <unistd.h>

struct origin {
    const struct options *options;
    const struct staged *staged;
};

static void pass_progress(void *context, const struct import_progress *progress)
{
    enum { WIDTH = 64 }; /* leaves a narrow footer room to say how to cancel */
    const struct reopening *reopening = context;
    struct buffer line = {0};
    progress_describe(progress, WIDTH, &line);
    reopening->progress(reopening->context, buffer_string(&line));
    buffer_free(&line);
}

static const struct view_model *open_again(void *context, const struct reopening *reopening,
                                           struct error *err)
{
    const struct origin *origin = context;
    struct reopening listener = *reopening;
    struct import_request import = import_request_from(origin->options);
    import.reading.connected = reopening->is_connected;
    import.refresh = reopening->distrusts_cache;
    import.cancel = reopening->cancel;
    import.progress = pass_progress;
    import.context = &listener;

    struct view_model_request request = staged_request(origin->options, origin->staged);
    request.is_connected = reopening->is_connected;
    request.store = open_aligned(&import, err);
    if (!request.store)
        return NULL;
    struct view_model *model = view_model_new(&request, err);
    if (!model)
        store_close(request.store);
    return model;
}

static void close_model(const struct view_model *model)
{
    struct store *store = model->store;
    view_model_free((struct view_model *)model);
    store_close(store);
}

static void write_identity(const struct options *options, struct buffer *out)
{
    for (size_t i = 0; i < options->paths.count; i++) {
        char *real = realpath(options->paths.items[i], NULL);
        buffer_printf(out, "%s%s", i ? "\n" : "", real ? real : options->paths.items[i]);
        out->failed |= !real && errno == ENOMEM;
        free(real);
    }
}

static bool run_viewer(const struct options *options, const struct staged *staged,
                       struct error *err)
{
    char *folder = getcwd(NULL, 0);
    struct buffer identity = {.failed = !folder && errno == ENOMEM};
    write_identity(options, &identity);

    struct origin origin = {options, staged};
    struct viewer_source source = {open_again, close_model, &origin,
                                   .pipe_name = find_pipe(options)};
    source.folder = folder;
    source.identity = source.pipe_name ? NULL : buffer_string(&identity);
    if (source.identity && options->paths.count == 1)
        trace_picker_remember(source.identity);
    bool ok = identity.failed ? fail_memory(err)
                              : viewer_run(&staged->scene, &source,
                                           buffer_string(&staged->theme_problems), err);
    free(folder);
    buffer_free(&identity);
    return ok;
}

bool view_command(const struct options *options, struct error *err)
{
    enum colour_depth depth = wants_colour(options, true) ? viewer_colour_depth() : COLOURS_NONE;
    struct staged staged;
    if (!staged_from(options, depth, &staged, err))
        return false;

    console_warnings(staged.opened.trace);
    bool ok = run_viewer(options, &staged, err);
    staged_close(&staged);
    return ok;
}
