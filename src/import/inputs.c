#include "inputs.h"

#include "layup/base/file.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

static uint64_t identity_of(const struct stat *status)
{
    /* The time of the last change of status catches a rewrite that kept size and date. */
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return text_hash((struct text){(const char *)facts, sizeof facts}, 0);
}

/* The file's own name is kept even if it is a link, since ranks may be numbered by it. */
static const char *absolute_path(struct arena *arena, const char *given)
{
    const char *name = path_last_part(given);
    const char *folder = arena_printf(arena, "%.*s.", (int)(name - given), given);
    char resolved[PATH_MAX];
    if (!realpath(folder, resolved))
        return given;
    return arena_printf(arena, "%s/%s", strcmp(resolved, "/") == 0 ? "" : resolved, name);
}

static bool add_path(struct inputs *inputs, const char *given, struct error *err)
{
    struct input_file file = {.given = given, .path = "standard input", .is_stream = true};
    struct stat status;
    if (strcmp(given, "-") != 0) {
        if (stat(given, &status) != 0)
            return fail(err, "%s: cannot open it: %s", given, strerror(errno));
        if (S_ISDIR(status.st_mode))
            return fail(err, "%s is a folder; name the traces in it", given);
        file.is_stream = !S_ISREG(status.st_mode);
        file.path = file.is_stream ? given : absolute_path(&inputs->arena, given);
        file.size = file.is_stream ? 0 : (uint64_t)status.st_size;
        file.identity = identity_of(&status);
    }
    return (ARRAY_PUSH(&inputs->files, file) && !inputs->arena.failed) || fail_memory(err);
}

static int compare_files(const void *a, const void *b)
{
    return natural_compare(((const struct input_file *)a)->path,
                           ((const struct input_file *)b)->path);
}

bool inputs_list(const struct import_request *request, struct inputs *inputs, struct error *err)
{
    if (request->path_count == 0)
        return fail_as(err, ERROR_USAGE, "name a trace to open");
    for (size_t i = 0; i < request->path_count; i++)
        if (!add_path(inputs, request->paths[i], err))
            return false;

    ARRAY_SORT(&inputs->files, compare_files);
    struct input_file *files = inputs->files.items;
    size_t count = 0;
    for (size_t i = 0; i < inputs->files.count; i++) {
        if (count > 0 && compare_files(&files[count - 1], &files[i]) == 0)
            continue;
        files[count++] = files[i];
        inputs->total_size += files[i].size;
        inputs->has_stream |= files[i].is_stream;
    }
    inputs->files.count = count;
    return true;
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->files.items);
    arena_free(&inputs->arena);
}
