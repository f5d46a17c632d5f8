/* A thread that reports an import's progress ten times a second. */
#ifndef LAYUP_IMPORT_PROGRESS_H
#define LAYUP_IMPORT_PROGRESS_H
#include "layup/import/import.h"
#include "layup/store/builder.h"

#include <pthread.h>

struct reporter {
    const struct import_request *request;
    const struct builder *builder;
    uint64_t bytes_total;
    _Atomic uint64_t bytes_read;

    bool is_running, should_stop;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
};

/* Set the first three members, and zero the rest. Without a thread there are just no reports. */
void reporter_start(struct reporter *reporter);
void reporter_stop(struct reporter *reporter);
#endif
