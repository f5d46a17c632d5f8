/* From paths to an open store: through the cache where it holds these files, else by reading them.
 */
#ifndef LAYUP_IMPORT_IMPORT_H
#define LAYUP_IMPORT_IMPORT_H
#include "layup/formats/format.h"
#include "layup/store/store.h"

struct import_progress {
    uint64_t bytes_read;
    uint64_t bytes_total; /* 0 if not known, as for a pipe */
    double indexed;       /* from 0 to 1, once everything has been read; negative before */
    int64_t elapsed;      /* nanoseconds */
};

struct import_request {
    const char *const *paths;
    size_t path_count;
    struct read_options reading;
    enum alignment alignment;
    unsigned jobs;             /* 0 for workers_default() */
    const atomic_bool *cancel; /* may be NULL; a cancelled import leaves nothing behind */
    bool refresh;              /* read the files even if the cache has them */
    bool checks_whole;         /* a store file that was there already gets store_check() */

    /* If set, the files are growing. The cache is left alone, and where it can, the follower reads
     * only what they have gained since its last use. A last record that may be incomplete is then
     * left out. */
    struct follower *follower;

    /* If not 0, files that are many times larger and not in the cache may give a partial trace,
     * from about so many bytes. That is never cached. */
    uint64_t byte_budget;

    /* May be NULL. It is shown a trace that was just read; if it adds corrections, the files are
     * read once more with them. */
    bool (*measure_clocks)(struct store *store, const struct import_request *request,
                           struct corrections *corrections, struct error *err);

    /* Either may be NULL. `progress` is called ten times a second from another thread, but only
     * while files are read; `notice` reports something unusual about the cache. */
    void (*progress)(void *context, const struct import_progress *progress);
    void (*notice)(void *context, const char *message);
    void *context;
};

/* The caller closes the store. A .layup file is opened as it is, and several are joined. */
struct store *import_open(const struct import_request *request, struct error *err);

/* Holds what has been read of growing files, in memory and in nameless files. Any thread may use
 * it. */
struct follower *follower_new(void);
void follower_free(struct follower *follower); /* its stores stay open */

/* A number that changes when the files do. It reads no events. */
uint64_t import_stamp(const struct import_request *request);

/* Writes one portable file, whole or not at all. */
bool import_write(const struct import_request *request, const char *path, struct error *err);

/* Writes part `number` of `count` into a folder: every count-th file, or an archive's every
 * count-th process. A part that is there already, whole and from the same files, is left as it is.
 */
bool import_write_part(const struct import_request *request, const char *folder, unsigned number,
                       unsigned count, bool *was_there, struct error *err);

/* Fails if the folder holds parts of another count, which would never open with a new one. */
bool import_check_part_count(const char *folder, unsigned count, struct error *err);

enum { PART_LIMIT = 1 << 16 };
#endif
