/* Opening: from the cache, as a store file, or by an import into the cache. */
#include "layup/import/import.h"

#include "cache_folder.h"
#include "following.h"
#include "layup/base/atomic_file.h"
#include "layup/base/file.h"
#include "parts.h"
#include "realign.h"
#include "survey.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct opening {
    const struct import_request *request;
    struct inputs inputs;
    struct parts parts;
    struct memo memo;
    const char *usual_folder; /* or NULL */
    struct arena arena;
};

static const char *file_in(struct opening *opening, const char *folder)
{
    return cache_file(&opening->arena, folder, &opening->inputs);
}

static const char *memo_in(struct opening *opening, const char *folder)
{
    return cache_memo_of(&opening->arena, file_in(opening, folder));
}

/* The warnings about files that were left out are not cached, since those files may change. */
static struct store *open_file(const struct opening *opening, const char *path, struct error *err)
{
    return store_open_with_warnings(path, opening->request->alignment,
                                    buffer_text(&opening->inputs.warnings), err);
}

static struct store *open_existing(const struct opening *opening, const char *path,
                                   struct error *err)
{
    const struct import_request *request = opening->request;
    struct store *store = open_file(opening, path, err);
    if (!store || !request->checks_whole || store_check(store, request->cancel, err))
        return store;
    store_close(store);
    return NULL;
}

static bool may_take_from(const struct opening *opening, const char *folder)
{
    struct error ignored;
    return folder && !opening->request->refresh && !opening->request->follower &&
           !opening->inputs.has_stream && cache_check_folder(folder, &ignored);
}

/* What came through a pipe could never be found again, and lives only while it is open. */
static bool may_be_kept(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->files.count; i++)
        if (inputs->files.items[i].is_recent)
            return false;
    return !inputs->has_stream;
}

/* A file that does not open is simply built again. */
static struct store *open_cached(struct opening *opening, const char *folder)
{
    struct error ignored;
    const char *path = file_in(opening, folder);
    struct store *store = cache_trusts_file(path) ? open_existing(opening, path, &ignored) : NULL;
    if (store) {
        store_set_cache_path(store, path);
        utimensat(AT_FDCWD, path, NULL, 0); /* its date is that of its last use */
        memo_save(&opening->memo, memo_in(opening, folder));
    }
    return store;
}

/* Returns the folder in which the temporary file was created. */
static const char *start_atomic_file(struct opening *opening, struct atomic_file *file,
                                     struct error *err)
{
    const char *folder = opening->usual_folder;
    if (!folder)
        fail(err, "there is no home folder");
    else if (folder_make(folder, 0700, err) && cache_check_folder(folder, err) &&
             atomic_file_start(file, folder, 0600, err))
        return folder;
    if (err->kind == ERROR_SYSTEM)
        return NULL;

    struct error spare_failure;
    folder = cache_spare_folder(&opening->arena, true);
    if (!folder || !atomic_file_start(file, folder, 0600, &spare_failure)) {
        fail(err, "%s; set LAYUP_CACHE_DIR to a folder that can be written", err->message);
        return NULL;
    }
    const struct import_request *request = opening->request;
    if (request->notice)
        request->notice(
            request->context,
            arena_printf(&opening->arena, "%s; the cache is in %s for now", err->message, folder));
    return folder;
}

/* Reads the starts of the first files. Gives NULL where that would save little, or is of no use. */
static struct store *import_starts(const struct opening *opening, struct builder_setup setup)
{
    enum { LEAST_SAVING = 8, LEAST_OF_A_FILE = 1 << 16 };
    struct inputs starts = opening->inputs;
    uint64_t budget = opening->request->byte_budget, total = 0;
    for (size_t i = 0; i < starts.files.count; i++) {
        if (starts.files.items[i].is_archive)
            return NULL;
        total += starts.files.items[i].size;
    }
    if (!budget || total / LEAST_SAVING < budget || starts.has_stream || setup.part_count)
        return NULL;

    starts.files.count = CLAMP(budget / LEAST_OF_A_FILE, 1, starts.files.count);
    starts.byte_limit = budget / starts.files.count;
    struct error ignored; /* the whole import meets any real fault again */
    struct store *store = read_into_store(opening->request, &starts, setup, TEXT(""), &ignored)
                              ? open_file(opening, setup.path, &ignored)
                              : NULL;
    if (store)
        store_set_partial(store, budget);
    return store;
}

static struct store *import_into_cache(struct opening *opening, const char *name, struct error *err)
{
    const struct import_request *request = opening->request;
    struct atomic_file file;
    uint64_t limit;
    const char *folder = cache_limit(&limit, err) ? start_atomic_file(opening, &file, err) : NULL;
    if (!folder)
        return NULL;

    struct builder_setup setup = {
        .path = file.path.data,
        .scratch_folder = folder,
        .parts = opening->parts.paths.items,
        .part_count = opening->parts.paths.count,
    };
    struct store *store = import_starts(opening, setup);
    if (!store && request->follower && !setup.part_count)
        store = follower_read(request, &opening->inputs, folder);
    if (store) {
        atomic_file_end(&file);
        return store;
    }

    struct text warning = buffer_text(&opening->parts.warning);
    const char *path = !request->follower && may_be_kept(&opening->inputs)
                           ? arena_printf(&opening->arena, "%s/%s", folder, name)
                           : NULL;
    if (path)
        cache_remove_derived(folder, path);
    store = read_aligned(request, &opening->inputs, setup, warning, path, err)
                ? open_file(opening, file.path.data, err)
                : NULL;

    /* Every object has a checksum, so a cache file need not wait for the disk. */
    struct error ignored;
    if (store && path && atomic_file_publish(&file, path, false, &ignored)) {
        memo_save(&opening->memo, cache_memo_of(&opening->arena, path));
        store_set_cache_path(store, path);
        cache_make_room(folder, path, limit);
    }
    atomic_file_end(&file);
    return store;
}

static struct store *open_listed(struct opening *opening, struct error *err)
{
    opening->usual_folder = cache_usual_folder(&opening->arena);
    const char *folders[] = {opening->usual_folder, cache_spare_folder(&opening->arena, false)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (!may_take_from(opening, folders[i]))
            folders[i] = NULL;
        else if (opening->inputs.files.count > 1)
            memo_load(&opening->memo, memo_in(opening, folders[i]));
    }
    if (!survey(opening->request, &opening->inputs, &opening->memo, false, err))
        return NULL;

    const char *name = path_last_part(file_in(opening, "."));
    struct store *store = NULL;
    for (size_t i = 0; !store && i < COUNT_OF(folders); i++)
        store = folders[i] ? open_cached(opening, folders[i]) : NULL;
    if (store || !survey_confirm(opening->request, &opening->inputs, err) ||
        !parts_take(&opening->inputs, &opening->parts, err))
        return store;
    if (opening->inputs.files.count == 0 && opening->parts.paths.count == 1 &&
        !opening->parts.warning.size)
        return open_existing(opening, opening->parts.paths.items[0], err);
    return import_into_cache(opening, name, err);
}

struct store *import_open(const struct import_request *request, struct error *err)
{
    struct opening opening = {.request = request};
    struct store *store =
        inputs_list(request, &opening.inputs, err) ? open_listed(&opening, err) : NULL;
    memo_free(&opening.memo);
    parts_free(&opening.parts);
    inputs_free(&opening.inputs);
    arena_free(&opening.arena);
    return store;
}

uint64_t import_stamp(const struct import_request *request)
{
    struct inputs inputs = {0};
    struct error ignored;
    uint64_t stamp = inputs_list(request, &inputs, &ignored) ? inputs_state_hash(&inputs) : 0;
    for (size_t i = 0; i < inputs.files.count; i++)
        stamp += inputs.files.items[i].is_recent;
    inputs_free(&inputs);
    return stamp;
}
