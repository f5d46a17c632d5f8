/* layup export: a window, in the format that the name of -o asks for. */
#include "cache_repair.h"
#include "cli/common/console.h"

#include "cli/common/interruption.h"
#include "cli/common/streaming.h"
#include "cli/common/view_setup.h"
#include "commands.h"

#include "layup/analysis/export.h"
#include "layup/import/overwrite.h"
#include "layup/render/frame.h"
#include "layup/render/ticket.h"
#include "layup/tui/viewer.h"

#include <unistd.h>

enum { PICTURE_WIDTH = 160, PICTURE_HEIGHT = 48 };

static bool export_picture(const struct options *options, struct error *err)
{
    struct view_setup setup;
    enum colour_depth depth = options->colour == COLOUR_NEVER ? COLOURS_NONE : COLOURS_256;
    if (!view_setup_open(options, (struct term_caps){.depth = depth, .has_unicode = true}, &setup,
                         err))
        return false;
    setup.scene.width = options->width ? options->width : PICTURE_WIDTH;
    setup.scene.height = options->width ? options->height : PICTURE_HEIGHT;
    scene_settle(&setup.scene);
    console_warnings(setup.scene.model->trace);
    bool is_guarded = guard_output(options) != NULL;
    bool ok = view_setup_still(&setup, err) && frame_save_svg(&setup.scene, options->output, err);
    if (is_guarded)
        interruption_allow();
    view_setup_close(&setup);
    return ok;
}

static bool export_ticket(const struct options *options, enum table_format format,
                          struct error *err)
{
    struct view_setup setup;
    if (!view_setup_open(options, (struct term_caps){.depth = COLOURS_NONE}, &setup, err))
        return false;
    setup.scene.width = PICTURE_WIDTH;
    setup.scene.height = PICTURE_HEIGHT;
    scene_settle(&setup.scene);
    console_warnings(setup.scene.model->trace);

    char *folder = getcwd(NULL, 0);
    struct ticket ticket = {setup.scene, .folder = folder};
    struct buffer identity = {0}, text = {0};
    struct arena arena = {0};
    struct error problem;
    write_identity(options, &identity);
    if (!find_pipe(options) &&
        !viewer_marks(buffer_string(&identity), &arena, &ticket.marks, &problem))
        console_warning("%s", problem.message);
    bool ok = ticket_write(&ticket, format, &text, err) && console_deliver(options, &text, err);
    arena_free(&arena);
    buffer_free(&identity);
    buffer_free(&text);
    free(folder);
    view_setup_close(&setup);
    return ok;
}

bool export_command(const struct options *options, struct error *err)
{
    enum export_format format;
    if (!options->output)
        return fail_as(err, ERROR_USAGE, "export needs a file to write, as in -o slice.json");
    enum table_format style;
    if (ticket_format_of(options->output, &style))
        return export_ticket(options, style, err);
    if (!export_format_of(options->output, &format, err) ||
        !overwrite_check(options->output, &options->reading, TEXT(""), err))
        return false;
    if (format == EXPORT_SVG)
        return export_picture(options, err);

    struct opened opened;
    if (!opened_from(options, &opened, err))
        return false;
    console_warnings(opened.trace);
    struct analysis_request request = opened.request;
    if (format == EXPORT_JSON)
        request.selection = selection_with_all_events(options, &opened);
    request.cancel = guard_output(options);
    bool ok = export_save(&request, format, options->output, err);
    if (request.cancel)
        interruption_allow();
    opened_close(&opened);
    return ok;
}
