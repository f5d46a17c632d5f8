#include "shared.h"

#include <assert.h>
#include <pthread.h>

struct analysis_context {
    struct store *store;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    struct classes *classes;
    struct matching *matching;
    struct wait_log *wait_log;
    bool is_matching, is_logging;
};

struct analysis_context *analysis_context_new(struct store *store)
{
    struct analysis_context *context = xcalloc(1, sizeof *context);
    context->store = store;
    pthread_mutex_init(&context->lock, NULL);
    pthread_cond_init(&context->finished, NULL);
    return context;
}

void analysis_context_free(struct analysis_context *context)
{
    if (!context)
        return;
    wait_log_free(context->wait_log);
    matching_free(context->matching);
    classes_free(context->classes);
    pthread_cond_destroy(&context->finished);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

const struct classes *analysis_classes(const struct analysis_request *request, struct error *err)
{
    struct analysis_context *context = request->context;
    assert(context && context->store == request->store);
    pthread_mutex_lock(&context->lock);
    if (!context->classes)
        context->classes = classes_new(store_trace(context->store), err);
    const struct classes *classes = context->classes;
    pthread_mutex_unlock(&context->lock);
    return classes;
}

/* Waits until no other thread is making a part, so that no part is made twice. */
static bool claim(const struct analysis_request *request, bool *is_claimed, struct error *err)
{
    enum { CANCEL_CHECK_NS = 20000000 };
    struct analysis_context *context = request->context;
    pthread_mutex_lock(&context->lock);
    while (*is_claimed && !is_cancelled(request->cancel)) {
        struct timespec until;
        timespec_get(&until, TIME_UTC);
        until.tv_sec += (until.tv_nsec + CANCEL_CHECK_NS) / NS_PER_SECOND;
        until.tv_nsec = (until.tv_nsec + CANCEL_CHECK_NS) % NS_PER_SECOND;
        pthread_cond_timedwait(&context->finished, &context->lock, &until);
    }
    bool ok = !*is_claimed;
    *is_claimed = true;
    pthread_mutex_unlock(&context->lock);
    return ok || fail_cancelled(err);
}

static void release(struct analysis_context *context, bool *is_claimed)
{
    pthread_mutex_lock(&context->lock);
    *is_claimed = false;
    pthread_cond_broadcast(&context->finished);
    pthread_mutex_unlock(&context->lock);
}

const struct matching *analysis_matching(const struct analysis_request *request, struct error *err)
{
    struct analysis_context *context = request->context;
    const struct classes *classes = analysis_classes(request, err);
    if (!classes || !claim(request, &context->is_matching, err))
        return NULL;
    if (!context->matching)
        context->matching = matching_new(request, classes, err);
    const struct matching *matching = context->matching;
    release(context, &context->is_matching);
    return matching;
}

const struct wait_log *analysis_wait_log(const struct analysis_request *request, struct error *err)
{
    struct analysis_context *context = request->context;
    const struct matching *matching = analysis_matching(request, err);
    if (!matching || !claim(request, &context->is_logging, err))
        return NULL;
    if (!context->wait_log)
        context->wait_log = wait_log_new(request, matching, err);
    const struct wait_log *log = context->wait_log;
    release(context, &context->is_logging);
    return log;
}
