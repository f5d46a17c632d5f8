/* gen-trace: writes a synthetic trace of an MPI + threads program, and its right answers.
 *
 *   gen-trace FORMAT INTERVALS RANKS THREADS [SEED] >trace 2>answers.json
 *
 * The output depends only on the arguments (integer arithmetic throughout; SEED is 1 unless
 * given), and every format holds the same INTERVALS intervals, to the nanosecond.
 *
 * The program traced runs in iterations. In each, every thread computes through calls nested
 * up to 4 deep, with log-uniform durations (64 ns to 4 ms, by state), and thread 0 of each rank
 * exchanges halos through MPI. The other threads then wait for their rank in omp_barrier, and
 * thread 0 waits for all ranks in MPI_Allreduce. Rank RANKS*2/3 is a straggler: its work takes
 * 1.6 times as long. Every 50th iteration writes a checkpoint and is followed by a pause on all
 * threads. Time outside any interval is a gap. The trace starts at 0, a child lies strictly
 * inside its parent, and no state is nested in itself.
 *
 *   chrome  Compact "X" events, one a line, ts and dur in microseconds, after "M" events that name
 *           the ranks and threads. pid = rank; tid = 1000 + rank * THREADS + thread (never 0, which
 *           Perfetto would merge with another thread). Written as intervals end: children come
 *           before their parents, and threads are interleaved.
 *   kineto  The same events laid out as PyTorch's profiler does: several lines each, with args.
 *   paje    PushState and PopState in global time order; container types "rank" and "thread".
 *   csv     node,rank,thread,cpu,state,start,end in seconds, in the order of chrome. A node has
 *           4 ranks and a cpu for each of their threads; now and then two threads swap cpus.
 *
 * gen_profilers.c adds the formats paraver (with pcf), perf and rocpd.
 *
 * The answers, on stderr:
 *
 *   {"intervals":N,"span_s":X,"rows":{"rank":N,"rank:thread":N},
 *    "states":{"NAME":{"count":N,"inclusive_s":X,"duration_s":X},...}}
 *
 * duration_s is exclusive time: inclusive_s less the time in direct children. States that
 * never occur are left out.
 */
#include "gen_trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHECKPOINT_EVERY = 50,
    MAX_LANES = 1 << 20, /* a lane is one thread of one rank */
};
#define MAX_INTERVALS UINT64_C(100000000000)

/* ---- The traced program's call graph ---- */

/* clang-format off */
const struct state states[STATE_COUNT] = {
    [COMPUTE]      = {"compute",         "phase", 12, 20,  0, {NEIGHBORS, PAIR_FORCES, LONG_RANGE}},
    [HALO]         = {"halo_exchange",   "phase", 12, 18,  0,
                      {PACK, UNPACK, ISEND, IRECV, WAITALL, SEND, RECV}},
    [SOLVE]        = {"solve",           "phase", 12, 20,  0, {PRECONDITION, CG_STEP}},
    [UPDATE]       = {"update",          "phase", 12, 18,  0, {INTEGRATE, MALLOC}},
    [CHECKPOINT]   = {"checkpoint",      "phase", 16, 22,  0, {COMPRESS, FILE_WRITE}},
    [ALLREDUCE]    = {"MPI_Allreduce",   "mpi",   13, 16,  1, {NONE}},
    [BARRIER]      = {"MPI_Barrier",     "mpi",   12, 15,  1, {NONE}},
    [OMP_BARRIER]  = {"omp_barrier",     "omp",    8, 11,  1, {NONE}},
    [NEIGHBORS]    = {"build_neighbors", "app",   12, 19, 12, {SORT_CELLS, MALLOC}},
    [PAIR_FORCES]  = {"pair_forces",     "app",   12, 20, 30, {LJ_KERNEL, COULOMB}},
    [LONG_RANGE]   = {"long_range",      "app",   12, 20, 24, {FFT_FORWARD, FFT_BACKWARD}},
    [PACK]         = {"pack_halo",       "app",    9, 15,  4, {GATHER, MEMCPY}},
    [UNPACK]       = {"unpack_halo",     "app",    9, 15,  4, {SCATTER, MEMCPY}},
    [PRECONDITION] = {"precondition",    "app",   12, 19, 20, {SMOOTH, RESTRICT}},
    [CG_STEP]      = {"cg_step",         "app",   12, 19, 10, {SPMV, DOT, AXPY}},
    [INTEGRATE]    = {"integrate",       "app",   10, 18,  6, {AXPY, DOT}},
    [SORT_CELLS]   = {"sort_cells",      "app",   10, 18,  5, {STD_SORT, MEMCPY}},
    [LJ_KERNEL]    = {"lj_kernel",       "app",   14, 20,  4, {GATHER, SCATTER}},
    [COULOMB]      = {"coulomb_kernel",  "app",   14, 20,  4, {GATHER, DOT}},
    [FFT_FORWARD]  = {"fft_forward",     "app",   12, 19,  7, {FFT_1D, TRANSPOSE}},
    [FFT_BACKWARD] = {"fft_backward",    "app",   12, 19,  7, {FFT_1D, TRANSPOSE}},
    [SMOOTH]       = {"smooth",          "app",   12, 19,  6, {SPMV, AXPY}},
    [RESTRICT]     = {"restrict_grid",   "app",   10, 17,  1, {NONE}},
    [COMPRESS]     = {"compress",        "io",    14, 21,  1, {NONE}},
    [STD_SORT]     = {"std::sort",       "lib",   10, 19,  1, {NONE}},
    [FFT_1D]       = {"fft_1d",          "lib",   10, 19,  1, {NONE}},
    [TRANSPOSE]    = {"transpose",       "lib",   10, 18,  1, {NONE}},
    [SPMV]         = {"spmv",            "lib",   12, 20,  1, {NONE}},
    [DOT]          = {"dot",             "lib",    8, 16,  1, {NONE}},
    [AXPY]         = {"axpy",            "lib",    8, 16,  1, {NONE}},
    [GATHER]       = {"gather",          "lib",    8, 17,  1, {NONE}},
    [SCATTER]      = {"scatter",         "lib",    8, 17,  1, {NONE}},
    [MEMCPY]       = {"memcpy",          "lib",    6, 16,  1, {NONE}},
    [MALLOC]       = {"malloc",          "lib",    6, 13,  1, {NONE}},
    [ISEND]        = {"MPI_Isend",       "mpi",    8, 13,  1, {NONE}},
    [IRECV]        = {"MPI_Irecv",       "mpi",    8, 12,  1, {NONE}},
    [WAITALL]      = {"MPI_Waitall",     "mpi",   10, 21,  1, {NONE}},
    [SEND]         = {"MPI_Send",        "mpi",   10, 18,  1, {NONE}},
    [RECV]         = {"MPI_Recv",        "mpi",   10, 20,  1, {NONE}},
    [FILE_WRITE]   = {"MPI_File_write",  "mpi",   16, 22,  1, {NONE}},
};
/* clang-format on */

/* ---- Simulation ---- */

static uint32_t ranks, threads, lane_count;
static struct lane *lanes;
static struct event *events, *spare_events; /* one iteration's */
static size_t event_count;
static bool want_starts;
static uint64_t random_state, span;
static struct {
    uint64_t count, inclusive, exclusive;
} totals[STATE_COUNT];

static _Noreturn void die(const char *what)
{
    fprintf(stderr, "gen-trace: %s: %s\n", what, strerror(errno));
    exit(1);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        die("cannot allocate memory");
    return memory;
}

/* Uniform in [0, n), from SplitMix64. */
static uint32_t below(uint32_t n)
{
    uint64_t z = random_state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)(((z ^ z >> 31) >> 32) * n >> 32);
}

/* Log-uniform in [2^lo, 2^hi): 2^f is taken as 1 + 0.656 f + 0.344 f^2, in 16-bit fixed point. */
static uint64_t log_uniform(unsigned lo, unsigned hi)
{
    uint64_t x = below((hi - lo) << 16), f = x & 0xffff;
    uint64_t mantissa = 65536 + (f * (43000 + (f * 22536 >> 16)) >> 16);
    return mantissa << (lo + (x >> 16)) >> 16;
}

static uint64_t duration_of(unsigned state)
{
    return log_uniform(states[state].lo, states[state].hi);
}

static void work(struct lane *lane, uint64_t ns)
{
    lane->now += lane->slow ? ns * 8 / 5 : ns;
}

/* Records the interval from start to the lane's present time. */
static void record(const struct lane *lane, unsigned state, uint64_t start, uint64_t in_callees)
{
    uint32_t index = (uint32_t)(lane - lanes);
    if (want_starts)
        events[event_count++] = (struct event){start, start, index, (uint16_t)state, true};
    events[event_count++] = (struct event){lane->now, start, index, (uint16_t)state, false};
    totals[state].count++;
    totals[state].inclusive += lane->now - start;
    totals[state].exclusive += lane->now - start - in_callees;
    if (lane->now > span)
        span = lane->now;
}

/* Runs one call made of exactly `size` intervals, and returns its duration. */
static uint64_t call(struct lane *lane, unsigned state, uint32_t size)
{
    const unsigned char *callees = states[state].callees;
    uint32_t choices = 0;
    while (choices < MAX_CALLEES && callees[choices] != NONE)
        choices++;

    uint64_t start = lane->now, in_callees = 0;
    work(lane, size == 1 ? duration_of(state) : log_uniform(5, 14));
    for (uint32_t left = size - 1; left > 0;) {
        unsigned callee = callees[below(choices)];
        uint32_t callee_size = 1 + below(left < states[callee].size ? left : states[callee].size);
        in_callees += call(lane, callee, callee_size);
        left -= callee_size;
        work(lane, log_uniform(5, 14));
    }
    record(lane, state, start, in_callees);
    return lane->now - start;
}

/* Runs a top-level call, then leaves a gap. */
static void phase(struct lane *lane, unsigned state, uint32_t size)
{
    if (size == 0)
        return;
    call(lane, state, size);
    lane->now += log_uniform(10, 19);
}

static void run_phases(struct lane *lane, uint32_t size, bool checkpoint)
{
    bool is_main = lane->thread == 0;
    uint32_t halo = is_main ? size / 6 : 0, solve = size / 3, update = size / 10;
    phase(lane, COMPUTE, size - halo - solve - update);
    phase(lane, HALO, halo);
    phase(lane, SOLVE, solve);
    phase(lane, is_main && checkpoint ? CHECKPOINT : UPDATE, update);
}

static void wait_until(struct lane *lane, unsigned state, uint64_t release)
{
    uint64_t start = lane->now;
    lane->now = release + duration_of(state);
    record(lane, state, start, 0);
}

/* Part `index` of `total` split into `parts` that differ by at most one. */
static uint64_t share(uint64_t total, uint64_t parts, uint64_t index)
{
    return total / parts + (index < total % parts);
}

/* On about one node in eight, two threads swap cpus. */
static void migrate(void)
{
    uint32_t per_node = RANKS_PER_NODE * threads;
    for (uint32_t first = 0; first < lane_count; first += per_node) {
        if (below(8) != 0)
            continue;
        uint32_t count = lane_count - first < per_node ? lane_count - first : per_node;
        struct lane *a = &lanes[first + below(count)];
        struct lane *b = &lanes[first + below(count)];
        uint32_t cpu = a->cpu;
        a->cpu = b->cpu;
        b->cpu = cpu;
    }
}

/* Fills `events` with one iteration, which begins at `start`. */
static void iterate(uint64_t start, uint64_t intervals, uint64_t iterations, uint64_t iteration)
{
    bool checkpoint = (iteration + 1) % CHECKPOINT_EVERY == 0;
    uint64_t all_done = start;
    event_count = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct lane *team = &lanes[rank * threads];
        uint64_t team_done = start;
        for (uint32_t t = 0; t < threads; t++) {
            uint64_t quota = share(intervals, lane_count, rank * threads + t);
            uint32_t size = (uint32_t)share(quota, iterations, iteration);
            team[t].now = start + (t > 0 && iteration > 0 ? log_uniform(9, 14) : 0);
            run_phases(&team[t], size - 1, checkpoint); /* the closing wait is the last one */
            if (team[t].now > team_done)
                team_done = team[t].now;
        }
        for (uint32_t t = 1; t < threads; t++)
            wait_until(&team[t], OMP_BARRIER, team_done);
        team[0].now = team_done;
        if (team_done > all_done)
            all_done = team_done;
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        wait_until(&lanes[rank * threads], checkpoint ? BARRIER : ALLREDUCE, all_done);
}

/* Radix sort by time. A lane never has two events at one time, so nesting survives. */
static void sort_events(uint64_t start)
{
    enum { BITS = 9, BUCKETS = 1 << BITS };
    for (unsigned shift = 0; (span - start) >> shift != 0; shift += BITS) {
        size_t next[BUCKETS + 1] = {0};
        for (size_t i = 0; i < event_count; i++)
            next[((events[i].time - start) >> shift) % BUCKETS + 1]++;
        for (size_t b = 1; b < BUCKETS; b++)
            next[b] += next[b - 1];
        for (size_t i = 0; i < event_count; i++)
            spare_events[next[((events[i].time - start) >> shift) % BUCKETS]++] = events[i];
        struct event *sorted = spare_events;
        spare_events = events;
        events = sorted;
    }
}

/* ---- Output ---- */

enum { BUFFER_BYTES = 1 << 18 };

static void write_events(const struct format *format, const struct job *job)
{
    static char buffer[BUFFER_BYTES + MAX_EVENT_BYTES];
    for (size_t i = 0; i < event_count;) {
        char *p = buffer;
        while (i < event_count && p < buffer + BUFFER_BYTES)
            p = format->event(p, job, &events[i++]);
        if (p > buffer && fwrite(buffer, (size_t)(p - buffer), 1, stdout) != 1)
            die("cannot write the trace");
    }
}

static void print_seconds(const char *key, uint64_t ns)
{
    fprintf(stderr, ",\"%s\":%" PRIu64 ".%09" PRIu64, key, ns / 1000000000, ns % 1000000000);
}

static void print_answers(void)
{
    uint64_t intervals = 0;
    for (unsigned s = 0; s < STATE_COUNT; s++)
        intervals += totals[s].count;
    fprintf(stderr, "{\"intervals\":%" PRIu64, intervals);
    print_seconds("span_s", span);
    fprintf(stderr, ",\"rows\":{\"rank\":%" PRIu32 ",\"rank:thread\":%" PRIu32 "},\"states\":{",
            ranks, lane_count);
    const char *comma = "";
    for (unsigned s = 0; s < STATE_COUNT; s++) {
        if (totals[s].count == 0)
            continue;
        fprintf(stderr, "%s\"%s\":{\"count\":%" PRIu64, comma, states[s].name, totals[s].count);
        print_seconds("inclusive_s", totals[s].inclusive);
        print_seconds("duration_s", totals[s].exclusive);
        fputc('}', stderr);
        comma = ",";
    }
    fputs("}}\n", stderr);
}

/* ---- Command line ---- */

static _Noreturn void usage(void)
{
    fprintf(
        stderr,
        "usage: gen-trace chrome|kineto|perfetto|xplane|paje|csv INTERVALS RANKS THREADS [SEED]\n"
        "RANKS x THREADS is from 1 to %d, and INTERVALS is at least that.\n",
        MAX_LANES);
    exit(2);
}

static uint64_t parse_number(const char *text, uint64_t min, uint64_t max)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end != '\0' || errno != 0 || value < min || value > max)
        usage();
    return value;
}

static const struct format *parse_format(const char *name)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    for (size_t i = 0; i < PROFILER_FORMAT_COUNT; i++)
        if (strcmp(name, profiler_formats[i].name) == 0)
            return &profiler_formats[i];
    usage();
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 6)
        usage();
    const struct format *format = parse_format(argv[1]);
    ranks = (uint32_t)parse_number(argv[3], 1, MAX_LANES);
    threads = (uint32_t)parse_number(argv[4], 1, MAX_LANES / ranks);
    lane_count = ranks * threads;
    uint64_t intervals = parse_number(argv[2], lane_count, MAX_INTERVALS);
    random_state = argc == 6 ? parse_number(argv[5], 0, UINT64_MAX) : 1;
    want_starts = format->wants_starts;

    lanes = allocate(lane_count, sizeof *lanes);
    for (uint32_t i = 0; i < lane_count; i++)
        lanes[i] = (struct lane){.rank = i / threads,
                                 .thread = i % threads,
                                 .cpu = i % (RANKS_PER_NODE * threads),
                                 .slow = i / threads == ranks * 2 / 3};

    /* An iteration is held in memory, so it is shorter when there are many lanes. */
    uint64_t per_lane = lane_count <= 4096 ? 250 : 24;
    uint64_t most_in_a_lane = share(intervals, lane_count, 0);
    uint64_t iterations = (most_in_a_lane + per_lane - 1) / per_lane;
    size_t capacity = 2 * (size_t)share(most_in_a_lane, iterations, 0) * lane_count;
    events = allocate(capacity, sizeof *events);
    spare_events = allocate(capacity, sizeof *events);

    struct job job = {.lanes = lanes, .lane_count = lane_count, .ranks = ranks};
    format->head(&job);
    for (uint64_t i = 0, start = 0; i < iterations; i++) {
        iterate(start, intervals, iterations, i);
        sort_events(start);
        write_events(format, &job);
        migrate();
        bool pause = (i + 1) % CHECKPOINT_EVERY == 0;
        start = span + (pause ? log_uniform(26, 28) : log_uniform(12, 18));
    }
    job.span = span;
    if (format->tail)
        format->tail(&job);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the trace");
    print_answers();

    free(spare_events);
    free(events);
    free(lanes);
    return 0;
}
