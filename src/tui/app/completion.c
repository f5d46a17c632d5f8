#include "completion.h"

#include "layup/base/number.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

void completions_offer(struct completions *completions, const char *choice)
{
    struct text word = completions->word;
    if (strncmp(choice, word.data, word.size) != 0 || !text_is_utf8(text_of(choice)))
        return;
    const char *copy = arena_copy(&completions->arena, text_of(choice));
    ARRAY_PUSH(&completions->choices, copy);
}

void completions_free(struct completions *completions)
{
    free(completions->choices.items);
    arena_free(&completions->arena);
}

bool path_expand(struct text typed, char *path, size_t size)
{
    const char *home = getenv("HOME");
    bool is_in_home = home && text_starts(typed, "~/");
    struct text rest = text_after(typed, is_in_home);
    return (size_t)snprintf(path, size, "%s%.*s", is_in_home ? home : "", TEXT_ARGS(rest)) < size;
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

void complete_path(struct app *app, struct completions *completions)
{
    (void)app;
    struct text typed = completions->word;
    const char *slash = memrchr(typed.data, '/', typed.size);
    struct text parent = {typed.data, slash ? (size_t)(slash + 1 - typed.data) : 0};
    struct text word = completions->word = text_after(typed, parent.size);

    char path[PATH_MAX];
    DIR *folder = path_expand(parent, path, sizeof path) ? opendir(slash ? path : ".") : NULL;
    if (!folder)
        return;
    int64_t deadline = monotonic_ns() + NS_PER_SECOND / 4; /* a huge folder must not stall keys */
    for (struct dirent *entry; monotonic_ns() < deadline && (entry = readdir(folder)) != NULL;) {
        bool is_hidden = entry->d_name[0] == '.' && word.size == 0;
        if (is_hidden || strncmp(entry->d_name, word.data, word.size) != 0)
            continue;
        snprintf(path, sizeof path, "%s%s", entry->d_name, is_folder(folder, entry) ? "/" : "");
        completions_offer(completions, path);
    }
    closedir(folder);
}
