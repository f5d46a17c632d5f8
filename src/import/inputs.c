#include "inputs.h"

#include "layup/base/file.h"
#include "layup/formats/recording.h"
#include "layup/record/layout.h"

#include <dirent.h>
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

typedef ARRAY(const char *) name_list;

static int compare_names(const void *a, const void *b)
{
    return natural_compare(*(const char *const *)a, *(const char *const *)b);
}

/* The paths of what a folder holds, but for hidden names. The caller frees the list. */
static bool list_folder(const char *folder, struct arena *arena, name_list *paths,
                        struct error *err)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return errno == ENOMEM ? fail_memory(err)
                               : fail(err, "%s: cannot list it: %s", folder, strerror(errno));
    const char *separator = text_ends(text_of(folder), "/") ? "" : "/";
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            ok = ARRAY_PUSH(paths, arena_printf(arena, "%s%s%s", folder, separator, entry->d_name));
    closedir(stream);
    ARRAY_SORT(paths, compare_names);
    return (ok && !arena->failed) || fail_memory(err);
}

static bool is_anchor(const char *path)
{
    return text_ends(text_of(path), ".otf2");
}

static void take_in(struct input_file *file, const char *companion)
{
    struct stat status;
    if (stat(companion, &status) == 0)
        file->identity = hash_number(identity_of(&status), file->identity);
}

/* An OTF2 anchor says next to nothing; the trace is in NAME.def and the folder NAME. */
static bool take_in_archive(struct input_file *file, struct error *err)
{
    struct arena arena = {0};
    name_list paths = {0};
    int stem = (int)(strlen(file->given) - strlen(".otf2"));
    take_in(file, arena_printf(&arena, "%.*s.def", stem, file->given));
    bool ok = list_folder(arena_printf(&arena, "%.*s", stem, file->given), &arena, &paths, err) ||
              err->kind != ERROR_SYSTEM; /* the reader tells of a missing folder */
    for (size_t i = 0; i < paths.count; i++)
        take_in(file, paths.items[i]);
    ok = ok && (!arena.failed || fail_memory(err));
    file->is_archive = true;
    free(paths.items);
    arena_free(&arena);
    return ok;
}

static bool add_file(struct inputs *inputs, const char *given, const struct stat *status,
                     bool is_found, struct error *err)
{
    struct input_file file = {.given = given, .path = given, .is_stream = true};
    if (S_ISREG(status->st_mode))
        file = (struct input_file){
            .given = given,
            .path = absolute_path(&inputs->arena, given),
            .size = (uint64_t)status->st_size,
            .identity = identity_of(status),
            .is_found = is_found,
        };
    if (!file.is_stream && text_ends(text_of(given), RECORDING_ENDING))
        file.identity = hash_number(recording_state_hash(given), file.identity);
    if (is_anchor(given) && !take_in_archive(&file, err))
        return false;
    return (ARRAY_PUSH(&inputs->files, file) && !inputs->arena.failed) || fail_memory(err);
}

/* Of a folder's files, only those with the highest precedence are opened. */
static int precedence_of(const char *path)
{
    struct text name = text_of(path_last_part(path));
    if (is_anchor(path) || (text_starts(name, "part-") && text_ends(name, ".layup")))
        return 2;
    /* What layup wrote beside a trace must not count twice, or make the trace seem changed. */
    return text_ends(name, ".stats") || text_ends(name, ".layup") ? 0 : 1;
}

static bool add_folder(struct inputs *inputs, const char *folder, struct error *err)
{
    name_list paths = {0};
    bool ok = list_folder(folder, &inputs->arena, &paths, err);
    size_t before = inputs->files.count;
    int highest = 0;
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct stat status;
        int precedence = precedence_of(paths.items[i]);
        if (precedence < highest || stat(paths.items[i], &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (precedence > highest)
            inputs->files.count = before;
        highest = precedence;
        ok = add_file(inputs, paths.items[i], &status, !is_anchor(paths.items[i]), err);
    }
    free(paths.items);
    return ok &&
           (inputs->files.count > before ||
            fail(err, "%s: this folder holds no files; name a trace, or the folder that it is in",
                 folder));
}

static bool add_path(struct inputs *inputs, const char *given, struct error *err)
{
    struct input_file piped = {.given = given, .path = "standard input", .is_stream = true};
    if (strcmp(given, "-") == 0)
        return ARRAY_PUSH(&inputs->files, piped) || fail_memory(err);
    struct stat status;
    if (stat(given, &status) != 0)
        return fail(err, "%s: cannot open it: %s", given, strerror(errno));
    return S_ISDIR(status.st_mode) ? add_folder(inputs, given, err)
                                   : add_file(inputs, given, &status, false, err);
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

uint64_t inputs_name_hash(const struct inputs *inputs, const struct read_options *options)
{
    const int64_t numbers[] = {options->connected, options->unit.shift, options->unit.multiplier,
                               options->unit.divisor};
    uint64_t hash = text_hash((struct text){(const char *)numbers, sizeof numbers}, 0);
    hash = text_hash(text_of(options->format), text_hash(text_of(options->columns), hash));
    for (size_t i = 0; i < inputs->files.count; i++)
        hash =
            text_hash(text_of(inputs->files.items[i].path), hash + inputs->files.items[i].is_found);
    return hash;
}

uint64_t inputs_state_hash(const struct inputs *inputs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs->files.count; i++)
        hash = hash_number(inputs->files.items[i].identity, hash);
    return hash;
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->files.items);
    arena_free(&inputs->arena);
}
