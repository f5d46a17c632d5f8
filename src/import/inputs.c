#include "inputs.h"

#include "cache_folder.h"
#include "layup/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

void inputs_warn(struct inputs *inputs, const char *format, ...)
{
    char warning[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning, sizeof warning, format, arguments);
    va_end(arguments);
    buffer_add(&inputs->warnings, warning, strlen(warning) + 1);
}

/* The device's number is left out, since it differs between the machines that mount one disk. */
static void hash_status(struct input_file *file, const struct stat *status)
{
    const int64_t dates[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    /* The time of the last change of status catches a rewrite that kept size and date. */
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_ctim.tv_sec,
                             status->st_ctim.tv_nsec};
    file->version = text_hash((struct text){(const char *)dates, sizeof dates}, file->version);
    file->identity =
        text_hash((struct text){(const char *)facts, sizeof facts}, file->identity ^ file->version);
    /* Lustre and others keep whole seconds only. */
    file->is_recent |=
        status->st_ctim.tv_nsec == 0 && llabs((long long)(time(NULL) - status->st_ctim.tv_sec)) < 2;
}

/* The absolute path of a folder, with a slash at its end. NULL on failure. */
static const char *resolve_folder(struct arena *arena, const char *folder, struct error *err)
{
    char resolved[PATH_MAX];
    if (!realpath(folder, resolved))
        fail_to_open(folder, err);
    else
        return arena_printf(arena, "%s/", strcmp(resolved, "/") == 0 ? "" : resolved);
    return NULL;
}

static int compare_names(const void *a, const void *b)
{
    return natural_compare(*(const char *const *)a, *(const char *const *)b);
}

bool list_folder(const char *folder, struct arena *arena, name_list *paths, struct error *err)
{
    const char *separator = text_ends(text_of(folder), "/") ? "" : "/";
    DIR *stream = opendir(folder);
    int cause = stream ? 0 : errno;
    while (stream && !cause) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            cause = errno;
            break;
        }
        if (entry->d_name[0] != '.' && !is_cache_name(entry->d_name))
            ARRAY_PUSH(paths, arena_printf(arena, "%s%s%s", folder, separator, entry->d_name));
    }
    if (stream)
        closedir(stream);
    ARRAY_SORT(paths, compare_names);
    if (cause == ENOMEM)
        out_of_memory();
    return !cause || fail_as(err, means_absent(cause) ? ERROR_FAILED : ERROR_SYSTEM,
                             "%s: cannot list it: %s", folder, strerror(cause));
}

/* An archive's events are in its companions. The reader reports any that are absent. */
static bool hash_companions(struct input_file *file, const struct format *format, struct error *err)
{
    struct arena arena = {0};
    name_list paths = {0};
    int stem = (int)(strlen(file->given) - strlen(format->ending));
    bool ok = list_folder(arena_printf(&arena, "%.*s", stem, file->given), &arena, &paths, err) ||
              err->kind != ERROR_SYSTEM;
    if (ok)
        ARRAY_PUSH(&paths,
                   arena_printf(&arena, "%.*s%s", stem, file->given, format->companions[0]));
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct stat status;
        if (!format_is_companion(format, paths.items[i]))
            continue;
        if (stat(paths.items[i], &status) == 0)
            hash_status(file, &status);
        else
            ok = means_absent(errno) || fail_to_open(paths.items[i], err);
    }
    file->is_archive = true;
    free(paths.items);
    arena_free(&arena);
    return ok;
}

static bool hash_side_files(struct inputs *inputs, struct input_file *file, struct error *err)
{
    const struct format *format = format_with_side_files(file->path);
    for (size_t i = 0; format && format->side_files[i]; i++) {
        struct stat status;
        const char *path = side_file_of(file->path, format->side_files[i], &inputs->arena);
        if (!path)
            continue;
        if (stat(path, &status) != 0)
            return fail_to_open(path, err);
        hash_status(file, &status);
        names_add(&inputs->side_files, text_of(path));
    }
    return true;
}

/* The file's own name is kept even if it is a link, since ranks may be numbered by it. */
static bool add_file(struct inputs *inputs, const char *given, const char *folder,
                     const struct stat *status, bool is_found, struct error *err)
{
    struct input_file file = {
        .given = given,
        .path = arena_printf(&inputs->arena, "%s%s", folder, path_last_part(given)),
        .size = (uint64_t)status->st_size,
        .device = status->st_dev,
        .is_found = is_found,
    };
    hash_status(&file, status);
    const struct format *format = format_by_ending(given);
    if (format->hash_content && !format->hash_content(given, &file.identity, err))
        return false;
    if (format->companions && !hash_companions(&file, format, err))
        return false;
    if (!hash_side_files(inputs, &file, err))
        return false;
    ARRAY_PUSH(&inputs->files, file);
    return true;
}

static int priority_of(const char *path)
{
    struct text name = text_of(path_last_part(path));
    if (!text_ends(name, ".layup"))
        return format_by_ending(path)->folder_priority;
    /* A result beside a trace must not count twice, or make the trace seem changed. */
    return text_starts(name, "part-") ? PRIORITY_WHOLE_TRACE : PRIORITY_RESULT;
}

struct listing {
    const char *folder; /* absolute */
    const char *first_dead_link;
    size_t dead_links;
};

static bool add_found(struct inputs *inputs, struct listing *listing, const char *path,
                      struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return !S_ISREG(status.st_mode) || add_file(inputs, path, listing->folder, &status,
                                                    !format_by_ending(path)->companions, err);
    if (!means_absent(errno) && errno != ELOOP)
        return fail_to_open(path, err);
    if (lstat(path, &status) != 0) /* it was removed just now */
        return means_absent(errno) || fail_to_open(path, err);
    if (listing->dead_links++ == 0)
        listing->first_dead_link = path_last_part(path);
    return true;
}

static bool add_folder(struct inputs *inputs, const char *folder, struct error *err)
{
    name_list paths = {0};
    struct listing listing = {.folder = resolve_folder(&inputs->arena, folder, err)};
    bool ok = listing.folder && list_folder(folder, &inputs->arena, &paths, err);
    size_t before = inputs->files.count;
    for (int level = PRIORITY_WHOLE_TRACE;
         level >= PRIORITY_RESULT && inputs->files.count == before; level--)
        for (size_t i = 0; ok && i < paths.count; i++)
            ok = priority_of(paths.items[i]) != level ||
                 add_found(inputs, &listing, paths.items[i], err);
    free(paths.items);
    if (!ok)
        return false;

    if (listing.dead_links)
        inputs_warn(inputs, "%s%s: passed over: the link leads to no file", listing.first_dead_link,
                    and_other_files(listing.dead_links - 1).text);
    if (inputs->files.count > before)
        return true;
    if (listing.dead_links)
        return fail(err, "%s: this folder holds only links that lead to no file, such as %s",
                    folder, listing.first_dead_link);
    return fail(err, "%s: this folder holds no files; name a trace, or the folder that it is in",
                folder);
}

static bool add_path(struct inputs *inputs, const char *given, struct error *err)
{
    struct stat status;
    bool is_standard_input = strcmp(given, "-") == 0;
    if (!is_standard_input && stat(given, &status) != 0)
        return fail_to_open(given, err);
    if (!is_standard_input && S_ISDIR(status.st_mode))
        return add_folder(inputs, given, err);
    if (is_standard_input || !S_ISREG(status.st_mode)) {
        struct input_file piped = {.given = given,
                                   .path = is_standard_input ? "standard input" : given,
                                   .is_stream = true};
        inputs->has_stream = true;
        ARRAY_PUSH(&inputs->files, piped);
        return true;
    }
    const char *folder =
        arena_printf(&inputs->arena, "%.*s.", (int)(path_last_part(given) - given), given);
    folder = resolve_folder(&inputs->arena, folder, err);
    return folder && add_file(inputs, given, folder, &status, false, err);
}

static int compare_files(const void *a, const void *b)
{
    return natural_compare(((const struct input_file *)a)->path,
                           ((const struct input_file *)b)->path);
}

uint64_t options_hash(const struct read_options *options)
{
    const int64_t numbers[] = {options->connected, options->unit.shift, options->unit.multiplier,
                               options->unit.divisor};
    uint64_t hash = text_hash((struct text){(const char *)numbers, sizeof numbers}, 0);
    return text_hash(text_of(options->format), text_hash(text_of(options->columns), hash));
}

/* A file that was found stands for its folder, whose hash must not depend on what it holds. */
static uint64_t hash_names(const struct inputs *inputs, uint64_t hash)
{
    struct text last = {0};
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct input_file *file = &inputs->files.items[i];
        struct text name = file->is_found ? folder_part(file->path) : text_of(file->path);
        if (!text_equal(name, last))
            hash = text_hash(name, hash);
        last = name;
    }
    return hash;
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
        if (names_find(&inputs->side_files, text_of(files[i].path)) != NO_ID)
            continue;
        if (count > 0 && strcmp(files[count - 1].path, files[i].path) == 0)
            files[count - 1].is_found &= files[i].is_found;
        else
            files[count++] = files[i];
    }
    inputs->files.count = count;
    bool corrects_clocks = request->alignment == ALIGN_MESSAGES; /* that changes what is stored */
    inputs->name_hash = hash_names(inputs, options_hash(&request->reading) + corrects_clocks);
    return true;
}

uint64_t inputs_state_hash(const struct inputs *inputs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct input_file *file = &inputs->files.items[i];
        hash = text_hash(text_of(file->path), hash_number(file->identity, hash));
    }
    return hash;
}

struct text folder_part(const char *path)
{
    return (struct text){path, (size_t)(path_last_part(path) - path)};
}

struct short_text and_other_files(size_t count)
{
    struct short_text words = {""};
    if (count)
        snprintf(words.text, sizeof words.text, " and %u other file%s", (unsigned)count,
                 count > 1 ? "s" : "");
    return words;
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->files.items);
    names_free(&inputs->side_files);
    buffer_free(&inputs->warnings);
    arena_free(&inputs->arena);
}
