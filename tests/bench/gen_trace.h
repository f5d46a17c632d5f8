/* What gen-trace's simulation hands to its formats. Times are nanoseconds. */
#ifndef LAYUP_BENCH_GEN_TRACE_H
#define LAYUP_BENCH_GEN_TRACE_H
#include <stdbool.h>
#include <stdint.h>

enum { RANKS_PER_NODE = 4, MAX_CALLEES = 7, MAX_EVENT_BYTES = 1024, FORMAT_COUNT = 6 };

/* clang-format off */
enum state_id {
    NONE,
    COMPUTE, HALO, SOLVE, UPDATE, CHECKPOINT, ALLREDUCE, BARRIER, OMP_BARRIER,
    NEIGHBORS, PAIR_FORCES, LONG_RANGE, PACK, UNPACK, PRECONDITION, CG_STEP, INTEGRATE,
    SORT_CELLS, LJ_KERNEL, COULOMB, FFT_FORWARD, FFT_BACKWARD, SMOOTH, RESTRICT, COMPRESS,
    STD_SORT, FFT_1D, TRANSPOSE, SPMV, DOT, AXPY, GATHER, SCATTER, MEMCPY, MALLOC,
    ISEND, IRECV, WAITALL, SEND, RECV, FILE_WRITE,
    STATE_COUNT
};
/* clang-format on */

struct state {
    const char *name, *category;
    unsigned lo, hi; /* a call without callees lasts from 2^lo to 2^hi ns */
    unsigned size;   /* the most intervals in one nested call, itself included */
    unsigned char callees[MAX_CALLEES];
};

extern const struct state states[STATE_COUNT];

/* The start or the end of an interval. */
struct event {
    uint64_t time, start;
    uint32_t lane;
    uint16_t state;
    bool is_start;
};

struct lane {
    uint32_t rank, thread, cpu;
    uint64_t now;
    bool slow;
};

struct job {
    const struct lane *lanes;
    uint32_t lane_count, ranks;
    uint64_t span; /* known only to the tail */
};

struct format {
    const char *name;
    bool wants_starts;
    void (*head)(const struct job *job);
    /* Writes at most MAX_EVENT_BYTES at p, and returns where they end. */
    char *(*event)(char *p, const struct job *job, const struct event *event);
    void (*tail)(const struct job *job); /* may be NULL */
};

/* In gen_protobuf.c. */
void perfetto_head(const struct job *job);
char *perfetto_event(char *p, const struct job *job, const struct event *e);
void perfetto_tail(const struct job *job);
void xplane_head(const struct job *job);
char *xplane_event(char *p, const struct job *job, const struct event *e);
void xplane_tail(const struct job *job);

extern const struct format formats[FORMAT_COUNT];

enum { PROFILER_FORMAT_COUNT = 4 };
extern const struct format profiler_formats[PROFILER_FORMAT_COUNT];
#endif
