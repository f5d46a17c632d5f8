#include "layup/analysis/context.h"

#include <assert.h>
#include <pthread.h>

struct analysis_context {
    struct store *store;
    pthread_mutex_t lock;
    struct classes *classes;
};

struct analysis_context *analysis_context_new(struct store *store)
{
    struct analysis_context *context = xcalloc(1, sizeof *context);
    context->store = store;
    pthread_mutex_init(&context->lock, NULL);
    return context;
}

void analysis_context_free(struct analysis_context *context)
{
    if (!context)
        return;
    classes_free(context->classes);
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
