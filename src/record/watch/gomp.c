/* GCC's libgomp has no interface for tools, so the functions that compiled code calls are wrapped.
 * Their arguments are integers and pointers, which are passed on as whole words. */
#include "watch.h"

#include "../mpi/exports.h"

#include <dlfcn.h>
#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
typedef uintptr_t word;
typedef void body(void *data);

/* X(name, how many arguments follow the body and its data) */
// clang-format off
#define REGIONS(X) \
    X(GOMP_parallel, 2) \
    X(GOMP_parallel_sections, 3) \
    X(GOMP_parallel_loop_static, 6) \
    X(GOMP_parallel_loop_dynamic, 6) \
    X(GOMP_parallel_loop_guided, 6) \
    X(GOMP_parallel_loop_runtime, 5) \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, 6) \
    X(GOMP_parallel_loop_nonmonotonic_guided, 6) \
    X(GOMP_parallel_loop_nonmonotonic_runtime, 5) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, 5)
// clang-format on
#define TASKS(X) X(GOMP_task, 8) X(GOMP_taskloop, 9) X(GOMP_taskloop_ull, 9)
#define WORDS_2(type) type a, type b
#define WORDS_3(type) WORDS_2(type), type c
#define WORDS_5(type) WORDS_3(type), type d, type e
#define WORDS_6(type) WORDS_5(type), type f
#define WORDS_8(type) WORDS_6(type), type g, type h
#define WORDS_9(type) WORDS_8(type), type i
#define PARAMETERS(count) (body * run, void *data, WORDS_##count(word))

/* X(name, its state) */
// clang-format off
#define TEAM_WAITS(X) \
    X(GOMP_barrier, ID_BARRIER) \
    X(GOMP_loop_end, ID_BARRIER) \
    X(GOMP_sections_end, ID_BARRIER) \
    X(GOMP_taskwait, ID_TASKWAIT) \
    X(GOMP_taskgroup_end, ID_TASKWAIT)
#define LOCKS(X) \
    X(GOMP_critical_start, ID_CRITICAL) \
    X(GOMP_critical_name_start, ID_CRITICAL) \
    X(omp_set_lock, ID_OMP_LOCK)
// clang-format on
#define ALL_FUNCTIONS(X) REGIONS(X) TASKS(X) TEAM_WAITS(X) LOCKS(X) X(omp_get_num_threads, 0)

#define GOMP_ID(name, about) OF_##name,
#define GOMP_NAME(name, about) #name,
enum gomp_id { ALL_FUNCTIONS(GOMP_ID) GOMP_COUNT };
static const char *const names[GOMP_COUNT] = {ALL_FUNCTIONS(GOMP_NAME)};
static _Atomic function found[GOMP_COUNT];
static bool is_runtime;

/* How many recorded regions the thread is in. */
static _Thread_local unsigned region_depth;

/* The second way serves a libgomp that was loaded privately, where the wrappers could not be
 * withdrawn. */
static function next_of(enum gomp_id id, uintptr_t caller)
{
    if (found[id])
        return found[id];
    void *address = dlsym(RTLD_NEXT, names[id]);
    Dl_info from;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *object = !address && dladdr((void *)caller, &from)
                       ? dlopen(from.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    found[id] = as_function(object ? dlsym(object, names[id]) : address);
    return found[id];
}

static bool is_missing(const char *name)
{
    for (enum gomp_id id = 0; id < GOMP_COUNT; id++)
        if (strcmp(name, names[id]) == 0)
            return !is_runtime || !found[id];
    return false;
}

/* Code that is loaded later must find its own copy of libgomp. LLVM's runtime has these functions
 * too, but reports through OMPT. */
bool gomp_prepare(void)
{
    bool has_llvm = dlsym(RTLD_NEXT, "__kmpc_fork_call"), lacks_any = false;
    is_runtime = !has_llvm && dlsym(RTLD_NEXT, names[OF_GOMP_parallel]);
    for (enum gomp_id id = 0; is_runtime && id < GOMP_COUNT; id++) {
        found[id] = as_function(dlsym(RTLD_NEXT, names[id]));
        lacks_any |= !found[id];
    }
    if (!is_runtime || lacks_any)
        exports_withdraw_missing(is_missing);
    return is_runtime || has_llvm;
}

/* ---- Regions ---- */

struct region {
    body *run;
    void *data;
    uint64_t number;
    const unsigned *owner; /* the thread that began it, by its variable */
    bool is_joining;
};

static void run_member(void *argument)
{
    struct region *region = argument;
    if (((int (*)(void))found[OF_omp_get_num_threads])() == 1) {
        region->run(region->data);
        return;
    }
    is_watched = true;
    openmp_begin(ID_PARALLEL, (uintptr_t)region->run);
    layup_watch_set_region(region->number);
    region_depth++;
    region->run(region->data);
    region_depth--;
    /* The others go back to the pool, and are idle. */
    if (region->owner == &region_depth) {
        region->is_joining = true;
        openmp_begin(ID_BARRIER, (uintptr_t)region->run);
    } else {
        layup_end();
    }
}

#define REGION(name, count)                                                             \
    EXPORTED void name PARAMETERS(count);                                               \
    void name PARAMETERS(count)                                                         \
    {                                                                                   \
        __typeof__(&name) next = (__typeof__(&name))next_of(OF_##name, (word)run);      \
        watch_activate();                                                               \
        struct region region = {run, data, openmp_next_region(), &region_depth, false}; \
        if (is_runtime && watches(PART_THREADS))                                        \
            next(run_member, &region, WORDS_##count());                                 \
        else                                                                            \
            next(run, data, WORDS_##count());                                           \
        for (int left = 2 * region.is_joining; left > 0; left--)                        \
            layup_end();                                                                \
    }
REGIONS(REGION)

/* ---- Tasks. Their data is libgomp's to copy, so each body gets a stand-in that knows it ---- */

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
// clang-format off
#define STAND_INS(X) \
    EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) \
    EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
// clang-format on
enum { STAND_IN_COUNT = 64 };
static body *_Atomic task_bodies[STAND_IN_COUNT];

__attribute__((noinline)) static void run_task(body *run, void *data)
{
    openmp_begin(ID_TASK, (uintptr_t)run);
    region_depth++;
    run(data);
    region_depth--;
    layup_end();
}

#define STAND_IN(n)                      \
    static void stand_in_##n(void *data) \
    {                                    \
        run_task(task_bodies[n], data);  \
    }
#define STAND_IN_NAME(n) stand_in_##n,
STAND_INS(STAND_IN)

static body *stand_in_for(body *run)
{
    static body *const stand_ins[STAND_IN_COUNT] = {STAND_INS(STAND_IN_NAME)};
    for (size_t i = 0; region_depth && i < STAND_IN_COUNT; i++) {
        body *there = task_bodies[i];
        if (!there && atomic_compare_exchange_strong(&task_bodies[i], &there, run))
            there = run;
        if (there == run)
            return stand_ins[i];
    }
    return run;
}

#define TASK(name, count)                                                           \
    EXPORTED void name PARAMETERS(count);                                           \
    void name PARAMETERS(count)                                                     \
    {                                                                               \
        ((__typeof__(&name))next_of(OF_##name, (word)run))(stand_in_for(run), data, \
                                                           WORDS_##count());        \
    }
TASKS(TASK)

/* ---- Waits ---- */

static void wait_for_team(function next, enum watched id, uintptr_t site)
{
    bool is_recorded = region_depth > 0;
    if (is_recorded)
        openmp_begin(id, site);
    next();
    if (is_recorded)
        layup_end();
}

#define TEAM_WAIT(name, id)                                    \
    EXPORTED void name(void);                                  \
    void name(void)                                            \
    {                                                          \
        wait_for_team(next_of(OF_##name, CALLER), id, CALLER); \
    }
TEAM_WAITS(TEAM_WAIT)

/* The nameless critical section has no argument. */
#define LOCK(name, id)                                                                          \
    EXPORTED void name(word lock);                                                              \
    void name(word lock)                                                                        \
    {                                                                                           \
        int64_t since = region_depth ? layup_now() : 0;                                         \
        ((void (*)(word))next_of(OF_##name, CALLER))(lock);                                     \
        if (since)                                                                              \
            openmp_acquired(id, since, CALLER, OF_##name == OF_GOMP_critical_start ? 0 : lock); \
    }
LOCKS(LOCK)
// NOLINTEND(bugprone-macro-parentheses)
