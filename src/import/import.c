#include "layup/import/import.h"

#include "cache.h"
#include "layup/base/file.h"
#include "layup/base/workers.h"
#include "reading.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Builds under a temporary name, so that no one ever sees half a file. */
static struct store *build(const struct import_request *request, const struct inputs *inputs,
                           const char *folder, const char *path, struct error *err)
{
    char *temporary = path_join(folder, "import-XXXXXX");
    int fd = temporary ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (fd < 0) {
        fail(err, "cannot write in %s: %s; set LAYUP_CACHE_DIR to another folder", folder,
             strerror(errno));
        free(temporary);
        return NULL;
    }
    close(fd);

    struct builder_setup setup = {
        .path = temporary,
        .scratch_folder = folder,
        .jobs = request->jobs ? MIN(request->jobs, WORKER_LIMIT) : workers_default(),
        .cancel = request->cancel,
    };
    struct store *store = NULL;
    if (read_into_store(request, inputs, &setup, err)) {
        /* What came through a pipe could never be found again, and lives only while it is open. */
        bool is_kept = !inputs->has_stream && rename(temporary, path) == 0;
        store = store_open(is_kept ? path : temporary, request->alignment, err);
    }
    unlink(temporary);
    free(temporary);
    return store;
}

struct store *import_open(const struct import_request *request, struct error *err)
{
    struct inputs inputs = {0};
    struct store *store = NULL;
    char *folder = inputs_list(request, &inputs, err) ? cache_folder(err) : NULL;
    char *path = folder ? cache_path(folder, &inputs, &request->reading) : NULL;
    if (folder && !path)
        fail_memory(err);

    if (path && !request->refresh && !inputs.has_stream)
        store = store_open(path, request->alignment, err);
    if (path && !store)
        store = build(request, &inputs, folder, path, err);
    free(path);
    free(folder);
    inputs_free(&inputs);
    return store;
}
