/* Writes a store file from the events of its sinks. They may come in any order: each sink sorts
 * them in batches and spills those to disk, and builder_finish() merges the batches thread by
 * thread. Memory follows the number of threads and names, not of events. */
#ifndef LAYUP_STORE_BUILDER_H
#define LAYUP_STORE_BUILDER_H
#include "layup/store/store.h"
#include "layup/store/store_file.h"
#include "layup/trace/events.h"

struct builder;

struct builder_setup {
    const char *path; /* of the file to write, which must be empty or absent. NULL makes it live */
    const char *scratch_folder; /* for nameless files, about 10 bytes an interval */
    unsigned jobs;              /* from 1 to WORKER_LIMIT */
    const atomic_bool *cancel;
    /* Or NULL. A part is not rewritten, so its files are only moved, by their offsets. */
    const struct corrections *corrections;
    size_t batch_events; /* 0 for the usual size */

    bool is_joinable;   /* keep the arrows' ends, so that they can meet those of other files */
    struct shard shard; /* zeroed, unless this is a part of a divided import */
    /* Joinable store files to take in. Their events stay where they are. */
    const char *const *parts;
    size_t part_count;
};

/* The setup's texts must outlast the builder. */
struct builder *builder_new(const struct builder_setup *setup, struct error *err);
void builder_free(struct builder *builder); /* accepts NULL; leaves the file, finished or not */

struct registry *builder_registry(struct builder *builder);
struct sink *const *builder_sinks(struct builder *builder); /* one for each job */

/* Call it once no sink is in use. */
bool builder_finish(struct builder *builder, struct error *err);
/* After builder_finish(), the catalog of what was built. */
struct catalog *builder_catalog(struct builder *builder);

/* ---- A live builder: see src/store/live/live.h ----
 * Each round is: lasting events, builder_seal(), provisional events, builder_finish() and
 * builder_snapshot(). It costs what is new or provisional, with all that begins after that on its
 * thread, and about a chunk for each thread. A round fails if it would undo a pairing of an earlier
 * one. After any failure, only free the builder. */

void builder_set_cancel(struct builder *builder, const atomic_bool *cancel);
bool builder_seal(struct builder *builder, struct error *err);
/* The store outlasts the builder. Each warning ends in a NUL. */
struct store *builder_snapshot(struct builder *builder, struct text warnings, struct error *err);
/* Whether the scratch files hold so much that is outdated that it is time to start again. */
bool builder_is_wasteful(const struct builder *builder);

/* How far builder_finish() has come, from 0 to 1; negative before it. For any thread. */
double builder_progress(const struct builder *builder);
#endif
