#include "routes.h"
#if __has_include(<mpi.h>)
#include "call.h"
#include "each.h"
#include "layup/record/wall_clock.h"
#include "sites.h"
#include <pthread.h>
#include <stdlib.h>

static const char *const state_names[CALL_COUNT] = {"MPI_Finalize",
#define CALL(name, ...) "MPI_" #name,
                                                    ALL_CALLS
#undef CALL
};

/* Described at first use, so that a recording names only the calls that were made. */
static layup_state state_of(enum call_id id)
{
    static atomic_uint_fast64_t states[CALL_COUNT]; /* each plus 1 */
    uint64_t known = atomic_load_explicit(&states[id], memory_order_acquire);
    if (!known) {
        known = (uint64_t)layup_describe(state_names[id], "MPI", LAYUP_ANY_COLOUR) + 1;
        atomic_store_explicit(&states[id], known, memory_order_release);
    }
    return (layup_state)(known - 1);
}

/* Requests and communicators are followed even while nothing is recorded, for when it resumes. */
static bool enter(struct call *call, enum call_id id)
{
    if (layup_mpi_is_inside || !(is_mpi_running || id == CALL_Init || id == CALL_Init_thread))
        return false;
    layup_mpi_is_inside = true;
    call->state = state_of(id);
    call->id = id;
    call->caller = latest_caller;
    call->is_poll = call->is_empty = false;
    call->status = NULL;
    call->matched = call->allocated = NULL;
    call->request_count = 0;
    call->fields.present = 0;
    call->communicator = NULL;
    call->begin = read_clock(CLOCK_MONOTONIC);
    return true;
}

static void write_fields(struct call *call)
{
    if (call->fields.present)
        layup_mpi_set_fields(&call->fields);
    call->fields.present = 0;
}

static void write_begin(const struct call *call)
{
    if (!layup_mpi_begin_from(call->state, call->begin, call->caller - 1))
        layup_mpi_set_site(site_of(call->id, call->caller, call));
}

static void begin(struct call *call)
{
    call->described = call->fields;
    if (call->is_poll)
        return;
    write_begin(call);
    write_fields(call);
}

static void returned(struct call *call, int result)
{
    call->end = read_clock(CLOCK_MONOTONIC);
    call->result = result;
}

static void drop_written_fields(struct call *call)
{
    for (enum layup_field field = 0; field < LAYUP_FIELD_COUNT; field++)
        if (field_is_set(&call->fields, field) && field_is_set(&call->described, field) &&
            call->fields.values[field] == call->described.values[field])
            call->fields.present &= ~(1U << field);
}

static int leave(struct call *call)
{
    if (call->is_poll && call->is_empty) {
        layup_mpi_empty_poll(call->state, call->begin, call->end);
    } else {
        if (call->is_poll)
            write_begin(call);
        else
            drop_written_fields(call);
        write_fields(call);
        layup_mpi_end_at(call->end);
    }
    if (call->allocated)
        free(call->allocated);
    layup_mpi_is_inside = false;
    return call->result;
}

/* ---- Calls that do not return: an error handler may throw an exception, or call longjmp() ---- */

/* glibc's longjmp() runs the handlers of this list for the frames that it leaves. No header
 * declares the two functions, but they are part of glibc's binary interface. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*run)(void *), void *with);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int runs);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void abandon(void *argument)
{
    struct call *call = argument;
    if (!layup_mpi_is_inside)
        return;
    returned(call, MPI_ERR_UNKNOWN);
    abandon_receive(call);
    abandon_requests(call);
    leave(call);
}

/* It runs when a wrapper's frame goes away, by a return or by an exception. */
static void end_watch(struct _pthread_cleanup_buffer *watch)
{
    _pthread_cleanup_pop(watch, layup_mpi_is_inside);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARE(type, name) type name
#define NAME(type, name) name
#define WRAPPER(name, before, after, parameters, arguments)                                    \
    static int wrap_##name parameters                                                          \
    {                                                                                          \
        __typeof__(&PMPI_##name) next = (__typeof__(&PMPI_##name))next_functions[CALL_##name]; \
        struct call call[1];                                                                   \
        if (!enter(call, CALL_##name))                                                         \
            return next arguments;                                                             \
        before;                                                                                \
        begin(call);                                                                           \
        struct _pthread_cleanup_buffer watch __attribute__((cleanup(end_watch)));              \
        _pthread_cleanup_push(&watch, abandon, call);                                          \
        returned(call, next arguments);                                                        \
        after;                                                                                 \
        return leave(call);                                                                    \
    }
#define CALL(name, suffix, before, after, ...) \
    WRAPPER(name##suffix, before, after, (EACH(DECLARE, __VA_ARGS__)), (EACH(NAME, __VA_ARGS__)))
// NOLINTEND(bugprone-macro-parentheses)

WRAPPER(Finalize, NOTHING, is_mpi_running = false, (void), ())
ALL_CALLS
#undef CALL

const function wrappers[CALL_COUNT] = {(function)wrap_Finalize,
#define CALL(name, suffix, ...) (function) wrap_##name##suffix,
                                       ALL_CALLS
#undef CALL
};

bool wrappers_prepare(void)
{
    return library_load();
}
#endif
