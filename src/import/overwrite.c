#include "layup/import/overwrite.h"

#include "inputs.h"
#include "layup/base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static bool find_file(const char *path, struct stat *status, bool *exists, struct error *err)
{
    bool is_found = stat(path, status) == 0;
    *exists = is_found && S_ISREG(status->st_mode);
    return is_found || means_absent(errno) || fail_to_open(path, err);
}

bool overwrite_check_sources(const char *path, const struct trace *trace, struct error *err)
{
    struct stat target, source;
    bool exists;
    if (!find_file(path, &target, &exists, err))
        return false;
    for (size_t i = 0; exists && i < trace->source_count; i++) {
        const char *name = trace->sources[i].path;
        bool is_piped = strcmp(name, "standard input") == 0;
        if ((is_piped ? fstat(STDIN_FILENO, &source) : stat(name, &source)) != 0) {
            /* A .layup file may name sources that are another user's. */
            if (means_absent(errno) || errno == EACCES || errno == EBADF)
                continue;
            return fail_to_open(name, err);
        }
        if (source.st_dev == target.st_dev && source.st_ino == target.st_ino)
            return fail_as(err, ERROR_USAGE, "%s is a trace being read; choose another name", path);
    }
    return true;
}

/* An archive's companions are named after it, or lie in a folder that is. */
static bool check_archive(const char *path, struct error *err)
{
    char real[PATH_MAX], anchor[2 * PATH_MAX];
    if (!realpath(path, real))
        return fail_to_open(path, err);
    for (size_t i = 0; i < known_format_count; i++) {
        const struct format *format = known_formats[i];
        for (const char *cut = "./"; format_is_companion(format, real) && *cut; cut++) {
            struct stat status;
            bool exists;
            snprintf(anchor, sizeof anchor, "%.*s%s", (int)(strrchr(real, *cut) - real), real,
                     format->ending);
            if (!find_file(anchor, &status, &exists, err))
                return false;
            if (exists)
                return fail_as(err, ERROR_USAGE, "%s is part of the trace %s; choose another name",
                               path, path_last_part(anchor));
        }
    }
    return true;
}

/* A table's first line, or the first key of JSON. */
static struct text heading_of(struct text content)
{
    return text_split(&content, text_starts(content, "{") ? ':' : '\n');
}

static bool has_heading_of(const char *path, struct text result)
{
    struct error ignored;
    struct text heading = heading_of(result);
    struct input *input = heading.size ? input_open(path, (struct input_watch){0}, &ignored) : NULL;
    bool is_same = input && text_equal(heading_of(input_peek(input, heading.size + 1)), heading);
    input_close(input);
    return is_same;
}

static bool check_content(const char *path, const struct read_options *options, struct text result,
                          struct error *err)
{
    struct arena arena = {0};
    struct verdict verdict;
    bool ok = role_examine(path, options, NULL, &arena, &verdict, err);
    arena_free(&arena);
    if (!ok)
        return false;
    bool must_stay = verdict.role == FILE_STORE || verdict.role == FILE_UNREADABLE ||
                     (verdict.role == FILE_TRACE && !has_heading_of(path, result));
    return !must_stay ||
           fail_as(err, ERROR_USAGE,
                   "%s %s a trace, and layup does not write over one; choose another name, or "
                   "remove it first",
                   path, verdict.role == FILE_UNREADABLE ? "may hold" : "is");
}

bool overwrite_check(const char *path, const struct read_options *options, struct text result,
                     struct error *err)
{
    struct stat status;
    bool exists;
    if (!find_file(path, &status, &exists, err))
        return false;
    if (!exists || output_is_direct(path))
        return true;
    bool has_options = options && (options->format || options->columns);
    return check_archive(path, err) &&
           check_content(path, &(struct read_options){0}, result, err) &&
           (!has_options || check_content(path, options, result, err));
}
