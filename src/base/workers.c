#include "layup/base/workers.h"

#include "layup/base/array.h"
#include "layup/base/buffer.h"
#include "layup/base/number.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LOGIN_NODE_CPUS = 32, /* more than this, outside a batch job, is taken for a shared machine */
    LOGIN_NODE_WORKERS = 8,
    DEFAULT_LIMIT = 32,
    STACK_SIZE = 2 << 20, /* small, since clusters cap address space */
    SPACE_PER_WORKER = 128 << 20,
    SPACE_PER_MALLOC_ARENA = 1 << 30,
};

static struct text read_small_file(const char *path, char *into, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd >= 0 ? read(fd, into, size) : 0;
    if (fd >= 0)
        close(fd);
    return text_trim((struct text){into, got > 0 ? (size_t)got : 0});
}

static unsigned cpus_of_quota(struct text quota, struct text period)
{
    int64_t time, length;
    if (!parse_integer(quota, &time) || !parse_integer(period, &length) || time <= 0 || length <= 0)
        return UINT32_MAX;
    return (unsigned)MIN((time - 1) / length + 1, WORKER_LIMIT);
}

/* The tightest quota of this process's cgroup and those above it. */
static unsigned cgroup_cpus(void)
{
    char first[4096], second[64];
    unsigned cpus = cpus_of_quota(
        read_small_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", first, sizeof first),
        read_small_file("/sys/fs/cgroup/cpu/cpu.cfs_period_us", second, sizeof second));

    struct text groups = read_small_file("/proc/self/cgroup", first, sizeof first), group;
    do
        group = text_split(&groups, '\n');
    while (groups.size && !text_starts(group, "0::"));
    group = text_after(group, strlen("0::"));

    struct buffer path = {0};
    for (size_t size = 0; size <= group.size; size++) {
        if (size < group.size && group.data[size] != '/')
            continue;
        buffer_clear(&path);
        buffer_printf(&path, "/sys/fs/cgroup%.*s/cpu.max", (int)size, group.data);
        struct text period = read_small_file(buffer_string(&path), second, sizeof second);
        struct text quota = text_split(&period, ' ');
        cpus = MIN(cpus, cpus_of_quota(quota, period));
    }
    buffer_free(&path);
    return cpus;
}

static bool is_batch_job(void)
{
    return getenv("SLURM_JOB_ID") || getenv("PBS_JOBID") || getenv("LSB_JOBID") ||
           getenv("FLUX_JOB_ID");
}

/* How many times `size` fits in the cap of `ulimit -v`; from 1 to WORKER_LIMIT. */
static unsigned shares_of_address_space(rlim_t size)
{
    struct rlimit cap = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &cap);
    return (unsigned)CLAMP(cap.rlim_cur / size, 1, WORKER_LIMIT);
}

/* glibc sets 64 MB of addresses aside for each thread, and a few would use up a low cap. */
static void limit_malloc_arenas(void)
{
#ifdef M_ARENA_MAX
    unsigned arenas = shares_of_address_space(SPACE_PER_MALLOC_ARENA);
    if (arenas < WORKER_LIMIT)
        mallopt(M_ARENA_MAX, (int)arenas);
#endif
}

unsigned workers_default(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    unsigned quota = cgroup_cpus(), cpus = MIN((unsigned)MAX(count, 1), quota);
    unsigned wanted =
        cpus > LOGIN_NODE_CPUS && !is_batch_job() ? LOGIN_NODE_WORKERS : MIN(cpus, DEFAULT_LIMIT);
    unsigned affordable = shares_of_address_space(SPACE_PER_WORKER);
    return MIN(wanted, affordable);
}

struct crew {
    worker_task *task;
    void *context;
    size_t items;
    atomic_size_t next_item;
    atomic_bool has_failed;
    struct error *err;
};

struct worker {
    struct crew *crew;
    unsigned number;
    pthread_t thread;
};

static void *work(void *argument)
{
    const struct worker *worker = argument;
    struct crew *crew = worker->crew;
    struct error err;
    while (!atomic_load(&crew->has_failed)) {
        size_t item = atomic_fetch_add(&crew->next_item, 1);
        if (item >= crew->items)
            break;
        if (!crew->task(crew->context, worker->number, item, &err) &&
            !atomic_exchange(&crew->has_failed, true))
            *crew->err = err;
    }
    return NULL;
}

bool workers_run(unsigned workers, size_t items, worker_task *task, void *context,
                 struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, limit_malloc_arenas);

    struct crew crew = {.task = task, .context = context, .items = items, .err = err};
    struct worker members[WORKER_LIMIT] = {{.crew = &crew}};
    unsigned wanted = (unsigned)MIN(MIN(workers, items), WORKER_LIMIT), started = 1;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (; started < wanted; started++) {
        members[started] = (struct worker){.crew = &crew, .number = started};
        if (pthread_create(&members[started].thread, &attributes, work, &members[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);

    work(&members[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    return !atomic_load(&crew.has_failed);
}
