/* Writes a store file from the events of its sinks. They may come in any order: each sink sorts
 * them in batches and spills those to disk, and builder_finish() merges the batches thread by
 * thread. Memory follows the number of threads and names, not of events. */
#ifndef LAYUP_STORE_BUILDER_H
#define LAYUP_STORE_BUILDER_H
#include "layup/store/store_file.h"
#include "layup/trace/events.h"

struct builder;

struct builder_setup {
    const char *path;           /* of the file to write, which must be empty or absent */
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

/* How far builder_finish() has come, from 0 to 1; negative before it. For any thread. */
double builder_progress(const struct builder *builder);
#endif
