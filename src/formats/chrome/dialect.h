/* What the programs that write this format mean by their names and categories: the format itself
 * has no ranks, nodes or devices. Nothing here keeps state. */
#ifndef LAYUP_FORMATS_CHROME_DIALECT_H
#define LAYUP_FORMATS_CHROME_DIALECT_H
#include "layup/trace/model.h"

/* What an interval's category suggests. */
enum trait {
    TRAIT_HOST = 1,
    TRAIT_DEVICE = 2,
    TRAIT_LAUNCHES = 4,  /* its correlation leads to device work */
    TRAIT_LAUNCHED = 8,  /* its correlation leads back to a call */
    TRAIT_PROFILER = 16, /* only a GPU profiler would use this word */
};

unsigned category_traits(struct text category);

/* Kineto's launch flows have had several categories. They and its correlations share this one. */
#define LAUNCH_CATEGORY TEXT("ac2g")
struct text flow_family(struct text category);
enum arrow_type flow_type(struct text category, struct text name);

enum producer {
    PRODUCER_UNKNOWN,
    PRODUCER_UNITRACE,
    PRODUCER_ROCPROF,
    PRODUCER_JAX,
    PRODUCER_TENSORFLOW,
    PRODUCER_COUNT
};

/* XLA and TensorFlow give a device more lines than it has streams. */
enum line_role {
    LINE_WORK,
    LINE_SUMMARY, /* repeats the device's work, so it counts only where no other line has that */
    LINE_LABELS,  /* never work */
};

enum line_role line_role(struct text thread_name);

/* What a process's name says. The texts are parts of that name, or empty. */
struct process_facts {
    enum producer producer; /* only where the name is proof of it */
    int64_t rank;           /* or NO_RANK */
    struct text node;
    struct text task; /* TensorFlow's job, replica and task */
    bool is_device;
    enum line_role role;
    struct text device_type, device_number; /* "GPU", "0" */
};

struct process_facts read_process_name(struct text name);

/* rocprof's sections and Kineto's labels: "GPU0", "GPU 0", "COPY". Too plain to go by alone. */
void read_device_label(struct text label, struct process_facts *facts);

struct text jax_host_of(const char *path); /* empty if the file's name does not give it */
#endif
