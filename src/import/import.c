/* Opening: from the cache, as a store file, or by an import into the cache. */
#include "layup/import/import.h"

#include "cache_folder.h"
#include "layup/base/draft.h"
#include "layup/base/file.h"
#include "parts.h"
#include "reading.h"

#include <fcntl.h>
#include <sys/stat.h>

struct opening {
    const struct import_request *request;
    struct inputs inputs;
    struct parts parts;
    const char *usual_folder; /* or NULL */
    struct arena arena;
};

static const char *file_in(struct opening *opening, const char *folder)
{
    return cache_file(&opening->arena, folder, &opening->inputs, &opening->request->reading);
}

static struct store *open_existing(const struct import_request *request, const char *path,
                                   struct error *err)
{
    struct store *store = store_open(path, request->alignment, err);
    if (!store || !request->checks_whole || store_check(store, request->cancel, err))
        return store;
    store_close(store);
    return NULL;
}

/* A file that does not open is simply built again. */
static struct store *open_cached(struct opening *opening, const char *folder)
{
    struct error ignored;
    if (!folder || opening->request->refresh || opening->inputs.has_stream ||
        !cache_check_folder(folder, &ignored))
        return NULL;
    const char *path = file_in(opening, folder);
    struct store *store =
        cache_trusts_file(path) ? open_existing(opening->request, path, &ignored) : NULL;
    if (store)
        utimensat(AT_FDCWD, path, NULL, 0); /* its date is that of its last use */
    return store;
}

/* Gives the folder in which the draft was started. */
static const char *start_draft(struct opening *opening, struct draft *draft, struct error *err)
{
    const char *folder = opening->usual_folder;
    if (!folder)
        fail(err, "there is no home folder");
    else if (folder_make(folder, 0700, err) && cache_check_folder(folder, err) &&
             draft_start(draft, folder, 0600, err))
        return folder;
    if (err->kind == ERROR_SYSTEM)
        return NULL;

    struct error spare_failure;
    folder = cache_spare_folder(&opening->arena, true);
    if (!folder || !draft_start(draft, folder, 0600, &spare_failure)) {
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

static struct store *import_into_cache(struct opening *opening, const char *name, struct error *err)
{
    const struct import_request *request = opening->request;
    struct draft draft;
    uint64_t limit;
    const char *folder = cache_limit(&limit, err) ? start_draft(opening, &draft, err) : NULL;
    if (!folder)
        return NULL;

    struct builder_setup setup = {
        .path = draft.path.data,
        .scratch_folder = folder,
        .parts = opening->parts.paths.items,
        .part_count = opening->parts.paths.count,
    };
    const char *warning = opening->parts.warning.size ? opening->parts.warning.data : NULL;
    struct store *store = read_into_store(request, &opening->inputs, setup, warning, err)
                              ? store_open(draft.path.data, request->alignment, err)
                              : NULL;

    /* Every object has a checksum, so a cache file need not wait for the disk. What came through a
     * pipe could never be found again, and lives only while it is open. */
    struct error ignored;
    const char *path = arena_printf(&opening->arena, "%s/%s", folder, name);
    if (store && !opening->inputs.has_stream && draft_publish(&draft, path, false, &ignored))
        cache_make_room(folder, path, limit);
    draft_end(&draft);
    return store;
}

static struct store *open_listed(struct opening *opening, struct error *err)
{
    opening->usual_folder = cache_usual_folder(&opening->arena);
    const char *name = path_last_part(file_in(opening, "."));
    struct store *store = open_cached(opening, opening->usual_folder);
    if (!store)
        store = open_cached(opening, cache_spare_folder(&opening->arena, false));
    if (store || !parts_take(&opening->inputs, &opening->parts, err))
        return store;
    if (opening->arena.failed) {
        fail_memory(err);
        return NULL;
    }
    if (opening->inputs.files.count == 0 && opening->parts.paths.count == 1 &&
        !opening->parts.warning.size)
        return open_existing(opening->request, opening->parts.paths.items[0], err);
    return import_into_cache(opening, name, err);
}

struct store *import_open(const struct import_request *request, struct error *err)
{
    struct opening opening = {.request = request};
    struct store *store =
        inputs_list(request, &opening.inputs, err) ? open_listed(&opening, err) : NULL;
    parts_free(&opening.parts);
    inputs_free(&opening.inputs);
    arena_free(&opening.arena);
    return store;
}
