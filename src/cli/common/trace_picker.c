#include "trace_picker.h"

#include "layup/base/file.h"
#include "layup/base/lines.h"
#include "layup/render/grid.h"
#include "layup/tui/chooser.h"

#include <dirent.h>
#include <sys/stat.h>

enum { RECENT_LIMIT = 20, RECENT_FILE_LIMIT = 1 << 17 };

/* The file of recent traces has this line, and then a path on each, the latest first. */
static const char recent_signature[] = "layup recent 1";

struct offers {
    ARRAY(struct offer) list;
    struct arena *arena;
};

/* False if the file is of another version or cannot be read now, and so must be left alone. */
static bool read_recent(const char *folder, struct buffer *paths)
{
    struct error failure = {ERROR_SYSTEM, ""};
    char *path = path_join(folder, "recent");
    struct input *input = input_open(path, (struct input_watch){0}, &failure);
    free(path);
    if (!input)
        return failure.kind != ERROR_SYSTEM;
    struct text rest = input_peek(input, RECENT_FILE_LIMIT), first;
    bool is_known = !input_problem(input) &&
                    (!text_next_line(&rest, &first) || text_is(first, recent_signature));
    if (is_known)
        buffer_add_text(paths, rest);
    input_close(input);
    return is_known;
}

static char *recent_folder(void)
{
    return folder_for_user("XDG_STATE_HOME", ".local/state");
}

void trace_picker_remember(const char *path)
{
    char *folder = recent_folder(), *file = folder ? path_join(folder, "recent") : NULL;
    struct buffer old = {0}, content = {0};
    if (file && !strpbrk(path, "\r\n") && read_recent(folder, &old)) {
        buffer_printf(&content, "%s\n%s\n", recent_signature, path);
        struct text rest = buffer_text(&old), line;
        for (int count = 1; count < RECENT_LIMIT && text_next_line(&rest, &line);) {
            if (!text_is(line, path)) {
                buffer_printf(&content, "%.*s\n", TEXT_ARGS(line));
                count++;
            }
        }
        struct error ignored; /* a read-only home must not stop a trace from opening */
        (void)file_save_private(file, buffer_text(&content), &ignored);
    }
    buffer_free(&old);
    buffer_free(&content);
    free(file);
    free(folder);
}

static bool is_named_as(const char *path, const struct format *format)
{
    const char *endings = strchr(path_last_part(path), '.');
    return endings && strcasestr(endings, format->name);
}

/* Returns NULL if the file is not a trace. */
static const char *format_of(const char *path, const struct read_options *options)
{
    if (text_ends(text_of(path), ".layup"))
        return "layup";
    struct error ignored;
    struct reading reading = {.path = path, .options = options};
    reading.input = input_open(path, (struct input_watch){0}, &ignored);
    const struct format *format = reading.input ? format_recognise(&reading, &ignored) : NULL;
    if (format && format->is_text && !is_named_as(path, format) &&
        format->recognise(input_peek(reading.input, FORMAT_HEAD_SIZE), options) != LIKE_SURELY)
        format = NULL; /* much other text could pass for a table */
    input_close(reading.input);
    return format ? format->name : NULL;
}

static void add_offer(struct offers *offers, const char *heading, const char *path,
                      const char *format, const struct stat *status)
{
    struct offer offer = {heading, arena_copy(offers->arena, text_of(path)), format, ""};
    if (S_ISREG(status->st_mode))
        offer.size = arena_printf(offers->arena, "%s", format_size((uint64_t)status->st_size).text);

    ARRAY_PUSH(&offers->list, offer);
}

static int compare_paths(const void *a, const void *b)
{
    return natural_compare(((const struct offer *)a)->path, ((const struct offer *)b)->path);
}

/* In a folder too large to look through at once, the heading says that these are only some. */
static void add_nearby(struct offers *offers, const struct read_options *options)
{
    DIR *folder = opendir(".");
    if (!folder)
        return;
    int64_t deadline = monotonic_ns() + NS_PER_SECOND;
    struct dirent *entry = NULL;
    while ((entry = readdir(folder)) != NULL && monotonic_ns() < deadline) {
        const char *name = strcmp(entry->d_name, "-") == 0 ? "./-" : entry->d_name;
        struct stat status;
        if (entry->d_name[0] == '.' || stat(name, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        const char *format = format_of(name, options);
        if (format)
            add_offer(offers, NULL, name, format, &status);
    }
    const char *heading = entry ? "Some here" : "Here";
    closedir(folder);
    for (size_t i = 0; i < offers->list.count; i++)
        offers->list.items[i].heading = heading;
    ARRAY_SORT(&offers->list, compare_paths);
}

static void add_recent(struct offers *offers, const struct read_options *options)
{
    char *folder = recent_folder();
    struct buffer paths = {0};
    if (folder)
        read_recent(folder, &paths);
    for (struct text rest = buffer_text(&paths), line; text_next_line(&rest, &line);) {
        const char *path = arena_copy(offers->arena, line);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        const char *format = S_ISREG(status.st_mode) ? format_of(path, options) : NULL;
        if (format || S_ISDIR(status.st_mode))
            add_offer(offers, "Recent", path, format ? format : "folder", &status);
    }
    buffer_free(&paths);
    free(folder);
}

bool trace_picker_ask(struct options *options, struct error *err)
{
    struct offers offers = {.arena = &options->arena};
    const struct offer *chosen = NULL;
    add_nearby(&offers, &options->reading);
    add_recent(&offers, &options->reading);
    bool ok = true;
    if (offers.list.count == 0)
        ok = fail_as(err, ERROR_USAGE,
                     "found no trace in this folder; name a trace: a file, a folder, or - for "
                     "standard input");
    ok = ok &&
         chooser_run(offers.list.items, offers.list.count, term_caps_set_locale(), &chosen, err);
    if (ok && chosen)
        ARRAY_PUSH(&options->paths, chosen->path);
    free(offers.list.items);
    return ok;
}
