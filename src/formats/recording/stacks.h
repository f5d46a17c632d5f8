/* A process's files in the folder of stacks, with the names that the job found for their frames. */
#ifndef LAYUP_FORMATS_RECORDING_STACKS_H
#define LAYUP_FORMATS_RECORDING_STACKS_H
#include "layup/base/map.h"
#include "layup/record/stacks.h"
#include "layup/trace/sink.h"

enum module_role { MODULE_PROGRAM, MODULE_LIBC, MODULE_OPENMP, MODULE_RECORDER };

struct frame {
    uint32_t parent;  /* an earlier frame, or NO_ID */
    uint32_t address; /* its place among the `addresses` */
    enum module_role role;
    const char *source; /* "solver.c:12", or else "libsolver.so+0x1f3" */
    /* From the outermost to the one inlined deepest; at least one. */
    const char **functions;
    size_t function_count;
    bool is_named; /* else its one function is its module */
};

struct stack_sample {
    int64_t time;
    uint32_t thread, frame; /* the kernel's number; NO_ID for code in no module */
};

typedef ARRAY(struct frame) frame_list;

struct stack_file {
    uint64_t offset, line; /* how far it has been read */
    bool is_damaged;
    ARRAY(struct listed_module) modules;
};

/* Zeroed, it is empty. */
struct stacks {
    frame_list places, frames;          /* of calls, and of samples */
    ARRAY(struct stack_sample) samples; /* by thread and time */

    struct stack_file calls_file, samples_file;
    uint64_t names_size; /* of that file, in bytes */
    /* Frames at one address share their names. */
    frame_list addresses;
    struct map address_places;
    struct arena arena;
};

/* Adds what the files have gained. `path` is the process's own file. Files that are absent are no
 * fault; damage is a warning. */
void recorded_stacks_load(struct stacks *stacks, const char *path, struct sink *sink);
void recorded_stacks_free(struct stacks *stacks);

/* Mixes in how far those files have grown. */
uint64_t recorded_stacks_hash(const char *path, uint64_t hash);

/* A symbol as its author would say it: "Pair::compute", without parameters or a clone's suffix. */
const char *plain_function_name(struct text symbol, struct arena *arena);
#endif
