/* OpenMP's interface for tools, which LLVM's and Intel's runtimes have. The numbers are those of
 * the standard's omp-tools.h, which GCC does not ship. */
#include "watch.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    ON_PARALLEL_BEGIN = 3,
    ON_TASK_CREATE = 5,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_WAIT = 16,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27
};
enum { SCOPE_BEGIN = 1, TASK_IS_INITIAL = 1, TASK_IS_EXPLICIT = 4 };
enum {
    SYNC_IMPLICIT = 2,
    SYNC_TASKWAIT = 5,
    SYNC_TASKGROUP = 6,
    SYNC_REDUCTION = 7,
    SYNC_JOIN = 9
};
enum { MUTEX_LOCK = 1, MUTEX_NEST_LOCK = 3, MUTEX_CRITICAL = 5 };

/* The runtime keeps a word for each region and task. A region's has its number and its site's
 * place; a task's has these flags and its site's place, and is 0 if the task is not recorded. */
enum {
    PLACE_BITS = 16,
    IS_PRIMARY = 1 << PLACE_BITS,
    IS_WORKER = IS_PRIMARY << 1,
    IS_EXPLICIT = IS_PRIMARY << 2
};

enum { TASK_DEPTH_LIMIT = 32 };
static _Thread_local const uint64_t *suspended_tasks[TASK_DEPTH_LIMIT];
static _Thread_local unsigned task_depth;
static _Thread_local int64_t lock_asked;

static uint64_t place_of(uintptr_t return_address)
{
    layup_place place = return_address ? layup_place_of(return_address - 1, false) : 0;
    return place & LAYUP_PLACE_IN_OPENMP ? 0 : place & LAYUP_PLACE_NUMBER;
}

static void begin_at_place(enum watched id, uint64_t word)
{
    openmp_begin(id, 0);
    layup_mpi_set_site(word & LAYUP_PLACE_NUMBER);
}

static void on_parallel_begin(uint64_t *task, const void *frame, uint64_t *region, unsigned size,
                              int flags, uintptr_t caller)
{
    (void)task, (void)frame, (void)size, (void)flags;
    watch_activate();
    *region = watches(PART_THREADS) ? openmp_next_region() << PLACE_BITS | place_of(caller) : 0;
}

static void on_implicit_task(int scope, const uint64_t *region, uint64_t *task, unsigned size,
                             unsigned index, int flags)
{
    if (!task || flags & TASK_IS_INITIAL)
        return;
    if (scope != SCOPE_BEGIN && *task)
        layup_end();
    *task = 0;
    if (scope != SCOPE_BEGIN || !region || !*region || size < 2)
        return;
    is_watched = true;
    begin_at_place(ID_PARALLEL, *region);
    layup_watch_set_region(*region >> PLACE_BITS);
    *task = index ? IS_WORKER : IS_PRIMARY;
}

static void on_sync_wait(int kind, int scope, uint64_t *region, uint64_t *task, uintptr_t caller)
{
    (void)region;
    if (!task || !*task || kind == SYNC_REDUCTION)
        return;
    if (scope != SCOPE_BEGIN) {
        layup_end();
    } else if (*task & IS_WORKER && (kind == SYNC_JOIN || (kind == SYNC_IMPLICIT && !caller))) {
        /* A worker hears that the last barrier is over only when the next region begins. */
        layup_end();
        *task = 0;
    } else {
        bool is_for_tasks = kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP;
        begin_at_place(is_for_tasks ? ID_TASKWAIT : ID_BARRIER, place_of(caller));
    }
}

static void on_task_create(const uint64_t *parent, const void *frame, uint64_t *task, int flags,
                           int has_dependences, uintptr_t caller)
{
    (void)frame, (void)has_dependences;
    if (flags & TASK_IS_EXPLICIT)
        *task = parent && *parent ? IS_EXPLICIT | place_of(caller) : 0;
}

static void on_task_schedule(const uint64_t *prior, int status, const uint64_t *next)
{
    (void)status;
    if (task_depth && next == suspended_tasks[task_depth - 1]) {
        task_depth--;
        layup_end();
    } else if (next && next != prior && *next & IS_EXPLICIT && task_depth < TASK_DEPTH_LIMIT) {
        suspended_tasks[task_depth++] = prior;
        begin_at_place(ID_TASK, *next);
    }
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned sort, uint64_t lock,
                             uintptr_t caller)
{
    (void)hint, (void)sort, (void)lock, (void)caller;
    bool can_wait = kind == MUTEX_LOCK || kind == MUTEX_NEST_LOCK || kind == MUTEX_CRITICAL;
    lock_asked = can_wait && watches(PART_THREADS) ? layup_now() : 0;
}

static void on_mutex_acquired(int kind, uint64_t lock, uintptr_t caller)
{
    if (lock_asked && caller)
        openmp_acquired(kind == MUTEX_CRITICAL ? ID_CRITICAL : ID_OMP_LOCK, lock_asked, caller - 1,
                        lock);
    lock_asked = 0;
}

static int initialise(function (*look_up)(const char *name), int device, uint64_t *tool)
{
    (void)device, (void)tool;
    int (*set)(int, function) = (int (*)(int, function))look_up("ompt_set_callback");
    if (!set)
        return 0;
    set(ON_PARALLEL_BEGIN, (function)on_parallel_begin);
    set(ON_IMPLICIT_TASK, (function)on_implicit_task);
    set(ON_SYNC_WAIT, (function)on_sync_wait);
    set(ON_TASK_CREATE, (function)on_task_create);
    set(ON_TASK_SCHEDULE, (function)on_task_schedule);
    set(ON_MUTEX_ACQUIRE, (function)on_mutex_acquire);
    set(ON_MUTEX_ACQUIRED, (function)on_mutex_acquired);
    return 1;
}

static void finalise(uint64_t *tool)
{
    (void)tool;
}

/* A runtime takes one tool, and the user's own comes first. */
EXPORTED void *ompt_start_tool(unsigned version, const char *runtime);
void *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct {
        __typeof__(&initialise) initialise;
        __typeof__(&finalise) finalise;
        uint64_t data;
    } tool = {initialise, finalise, 0};
    function next = as_function(dlsym(RTLD_NEXT, "ompt_start_tool"));
    bool expects_other = getenv("OMP_TOOL_LIBRARIES") || dlsym(RTLD_DEFAULT, "__tsan_init");
    dlerror();
    void *other = next ? ((__typeof__(&ompt_start_tool))next)(version, runtime) : NULL;
    return other || expects_other ? other : &tool;
}
