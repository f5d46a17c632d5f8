/* Work on several threads. */
#ifndef LAYUP_BASE_WORKERS_H
#define LAYUP_BASE_WORKERS_H
#include "layup/base/error.h"

#include <stddef.h>

enum { WORKER_LIMIT = 64 };

/* The cpus that this process may use, by affinity, cgroup quota and `ulimit -v`. A large machine
 * outside a batch job is probably a shared login node, and gets a modest share. At least 1. */
unsigned workers_default(void);

/* Calls `task` once for each item below `items`, in rising order of starting, on up to `workers`
 * threads, of which the caller's is number 0. No item starts after one has failed, and the first
 * failure is returned. Fewer threads are used if the system gives no more. Some 30 us a thread. */
typedef bool worker_task(void *context, unsigned worker, size_t item, struct error *err);
bool workers_run(unsigned workers, size_t items, worker_task *task, void *context,
                 struct error *err);
#endif
