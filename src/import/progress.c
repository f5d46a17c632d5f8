#include "progress.h"

#include <time.h>

static void *report(void *argument)
{
    const int64_t period = NS_PER_SECOND / 10, start = monotonic_ns();
    struct reporter *reporter = argument;
    pthread_mutex_lock(&reporter->lock);
    while (!reporter->should_stop) {
        int64_t next = monotonic_ns() + period;
        struct timespec deadline = {next / NS_PER_SECOND, next % NS_PER_SECOND};
        if (pthread_cond_timedwait(&reporter->wake, &reporter->lock, &deadline) == 0)
            continue;
        struct import_progress progress = {
            .bytes_read = atomic_load(&reporter->bytes_read),
            .bytes_total = reporter->bytes_total,
            .indexed = builder_progress(reporter->builder),
            .elapsed = monotonic_ns() - start,
        };
        reporter->request->progress(reporter->request->context, &progress);
    }
    pthread_mutex_unlock(&reporter->lock);
    return NULL;
}

void reporter_start(struct reporter *reporter)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&reporter->wake, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&reporter->lock, NULL);
    reporter->is_running = reporter->request->progress &&
                           pthread_create(&reporter->thread, NULL, report, reporter) == 0;
}

void reporter_stop(struct reporter *reporter)
{
    pthread_mutex_lock(&reporter->lock);
    reporter->should_stop = true;
    pthread_cond_signal(&reporter->wake);
    pthread_mutex_unlock(&reporter->lock);
    if (reporter->is_running)
        pthread_join(reporter->thread, NULL);
    pthread_cond_destroy(&reporter->wake);
    pthread_mutex_destroy(&reporter->lock);
}
