/* A process's files in the folder of stacks, with the names that the job found for their frames. */
#ifndef LAYUP_FORMATS_RECORDING_STACKS_H
#define LAYUP_FORMATS_RECORDING_STACKS_H
#include "layup/base/map.h"
#include "layup/record/stacks.h"
#include "layup/trace/sink.h"

enum module_role { MODULE_PROGRAM, MODULE_LIBC, MODULE_OPENMP, MODULE_RECORDER };

struct frame {
    uint32_t parent; /* an earlier frame, or NO_ID */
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

struct stacks {
    frame_list places, frames;          /* of calls, and of samples */
    ARRAY(struct stack_sample) samples; /* by thread and time */
    struct arena arena;
};

/* `path` is the process's own file. Files that are absent are no fault; damage is a warning. */
void recorded_stacks_load(struct stacks *stacks, const char *path, struct sink *sink);
void recorded_stacks_free(struct stacks *stacks);

/* Mixes in how far those files have grown. */
uint64_t recorded_stacks_hash(const char *path, uint64_t hash);

/* A symbol as its author would say it: "Pair::compute", without parameters or a clone's suffix. */
const char *plain_function_name(struct text symbol, struct arena *arena);
#endif
