#include "cache_folder.h"

#include "layup/base/file.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A name is the hash of what was opened, a dash, the hash of its state, and the ending. */
enum { HASH_DIGITS = 16 };
static const char ending[] = ".cache";

const char *cache_usual_folder(struct arena *arena)
{
    const char *chosen = getenv("LAYUP_CACHE_DIR");
    if (chosen && chosen[0])
        return chosen;
    char *folder = folder_for_user("XDG_CACHE_HOME", ".cache");

    const char *copy = folder ? arena_copy(arena, text_of(folder)) : NULL;
    free(folder);
    return copy;
}

const char *cache_spare_folder(struct arena *arena, bool should_make)
{
    const char *base = getenv("TMPDIR");
    const char *folder =
        arena_printf(arena, "%s/layup-%u", base && base[0] ? base : "/tmp", geteuid());
    if (should_make)
        mkdir(folder, 0700);
    /* Anyone could have made a folder of this name first. */
    struct stat status;
    bool is_private = lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
                      status.st_uid == geteuid() && (status.st_mode & 077) == 0;
    return is_private ? folder : NULL;
}

static bool is_ours_or_roots(const struct stat *status)
{
    return status->st_uid == geteuid() || status->st_uid == 0;
}

/* A group that may write there is the owner's choice, and a sticky folder keeps users apart. */
bool cache_check_folder(const char *folder, struct error *err)
{
    struct stat link, status;
    if (lstat(folder, &link) != 0 || stat(folder, &status) != 0)
        return fail(err, "cannot use the folder %s: %s", folder, strerror(errno));
    if (!is_ours_or_roots(&link) || !is_ours_or_roots(&status))
        return fail(err, "the folder %s belongs to another user", folder);
    return (status.st_mode & (S_IWOTH | S_ISVTX)) != S_IWOTH ||
           fail(err, "anyone can change the folder %s", folder);
}

static bool is_users_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid();
}

bool cache_trusts_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && is_users_file(&status) &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/* The linker's notes hold a hash of the program, so a fixed reader never sees an old cache. */
static int hash_build_notes(struct dl_phdr_info *program, size_t size, void *hash)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        struct text notes = {(const char *)(program->dlpi_addr + segment->p_vaddr),
                             segment->p_memsz};
        if (segment->p_type == PT_NOTE)
            *(uint64_t *)hash = text_hash(notes, *(uint64_t *)hash);
    }
    return 1; /* the first object is the program itself */
}

uint64_t build_hash(void)
{
    uint64_t hash = text_hash(TEXT(LAYUP_VERSION), 0);
    dl_iterate_phdr(hash_build_notes, &hash);
    return hash;
}

const char *cache_file(struct arena *arena, const char *folder, const struct inputs *inputs)
{
    return arena_printf(arena, "%s/%016" PRIx64 "-%016" PRIx64 "%s", folder, inputs->name_hash,
                        hash_number(inputs_state_hash(inputs), build_hash()), ending);
}

const char *cache_memo_of(struct arena *arena, const char *file)
{
    return arena_printf(arena, "%.*s.%.*s.memo", TEXT_ARGS(folder_part(file)), HASH_DIGITS,
                        path_last_part(file));
}

/* The length of the cache file's name within a derived file's; 0 for any other name. */
static size_t derived_from(const char *name)
{
    size_t size = 2 * HASH_DIGITS + 1 + strlen(ending);
    bool is_derived = strlen(name) == size + 1 + HASH_DIGITS + strlen(DERIVED_ENDING) &&
                      strspn(name, "0123456789abcdef-") == 2 * HASH_DIGITS + 1 &&
                      text_starts(text_of(name + 2 * HASH_DIGITS + 1), ending) &&
                      text_ends(text_of(name), DERIVED_ENDING);
    return is_derived ? size : 0;
}

void cache_remove_derived(const char *folder, const char *file)
{
    DIR *stream = opendir(folder);
    for (const struct dirent *found; stream && (found = readdir(stream));) {
        char owner[64];
        snprintf(owner, sizeof owner, "%.*s", (int)derived_from(found->d_name), found->d_name);
        if (*owner && (file ? strcmp(owner, path_last_part(file)) == 0
                            : faccessat(dirfd(stream), owner, F_OK, 0) != 0 && errno == ENOENT))
            unlinkat(dirfd(stream), found->d_name, 0);
    }
    if (stream)
        closedir(stream);
}

bool cache_remove(struct arena *arena, const char *file)
{
    unlink(cache_memo_of(arena, file));
    return unlink(file) == 0 || errno == ENOENT;
}

bool is_cache_name(const char *name)
{
    return strspn(name, "0123456789abcdef-") == 2 * HASH_DIGITS + 1 &&
           strcmp(name + 2 * HASH_DIGITS + 1, ending) == 0;
}

static int compare_recent_first(const void *a, const void *b)
{
    const struct cache_entry *x = a, *y = b;
    return x->used != y->used ? COMPARE(y->used, x->used) : strcmp(x->path, y->path);
}

static bool add_entry(const char *path, cache_entries *entries, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return means_absent(errno) || fail_to_open(path, err);
    struct cache_entry entry = {
        .path = path,
        .size = (uint64_t)status.st_size,
        .used = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec,
    };
    if (is_users_file(&status))
        ARRAY_PUSH(entries, entry);
    return true;
}

static void add_derived_sizes(DIR *stream, struct cache_entry *entries, size_t count)
{
    rewinddir(stream);
    for (const struct dirent *found; (found = readdir(stream));) {
        size_t size = derived_from(found->d_name);
        struct stat status;
        for (size_t i = 0; size && i < count; i++)
            if (strncmp(path_last_part(entries[i].path), found->d_name, size) == 0 &&
                fstatat(dirfd(stream), found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
                entries[i].size += (uint64_t)status.st_size;
    }
}

bool cache_find_entries(struct arena *arena, const char *folder, cache_entries *entries,
                        struct error *err)
{
    DIR *stream = folder ? opendir(folder) : NULL;
    bool ok =
        stream || !folder || means_absent(errno) || errno == EACCES || fail_to_open(folder, err);
    size_t first = entries->count;
    while (stream && ok) {
        errno = 0;
        const struct dirent *found = readdir(stream);
        if (!found) {
            ok = !errno || fail_to_open(folder, err);
            break;
        }
        if (is_cache_name(found->d_name))
            ok = add_entry(arena_printf(arena, "%s/%s", folder, found->d_name), entries, err);
    }
    if (stream && entries->count > first)
        add_derived_sizes(stream, entries->items + first, entries->count - first);
    if (stream)
        closedir(stream);
    ARRAY_SORT(entries, compare_recent_first);
    return ok;
}

bool cache_limit(uint64_t *bytes, struct error *err)
{
    const char *setting = getenv("LAYUP_CACHE_LIMIT");
    int64_t limit = INT64_C(10) << 30;
    if (setting && setting[0] && !parse_size(text_of(setting), &limit))
        return fail_as(err, ERROR_USAGE,
                       "LAYUP_CACHE_LIMIT: '%s' is not a size; write one such as 500MB or 20GB",
                       setting);
    *bytes = (uint64_t)limit;
    return true;
}

void cache_make_room(const char *folder, const char *new_file, uint64_t limit)
{
    struct arena arena = {0};
    cache_entries entries = {0};
    struct stat status;
    uint64_t used = stat(new_file, &status) == 0 ? (uint64_t)status.st_size : 0;
    struct error ignored;
    bool is_listed = cache_find_entries(&arena, folder, &entries, &ignored);
    for (size_t i = 0; is_listed && i < entries.count; i++) {
        const char *path = entries.items[i].path;
        if (strcmp(path, new_file) == 0)
            continue;
        bool is_outdated =
            strncmp(path_last_part(path), path_last_part(new_file), HASH_DIGITS) == 0;
        used += is_outdated ? 0 : entries.items[i].size;
        if (is_outdated)
            unlink(path);
        else if (used > limit)
            cache_remove(&arena, path);
    }
    cache_remove_derived(folder, NULL);
    free(entries.items);
    arena_free(&arena);
}
