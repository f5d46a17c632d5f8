#include "routes.h"

#include "each.h"
#include "exports.h"
#include "sites.h"
#include "symbols.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

function next_functions[CALL_COUNT];
static function next_profiling_functions[CALL_COUNT];
static const function *routes;
static struct code_range fortran_bindings;
static atomic_bool is_routed;

static const char *const profiling_names[CALL_COUNT] = {"PMPI_Finalize",
#define CALL(name, suffix, ...) "PMPI_" #name #suffix,
                                                        ALL_CALLS
#undef CALL
};

/* Stands in for a function that this MPI lacks. In every MPI, only 0 is success. */
static int refuse(void)
{
    return 1;
}

static function next_or_refusal(const char *name)
{
    function next = find_function(name);
    return next ? next : (function)refuse;
}

static bool is_missing(const char *name)
{
    return !find_function(name);
}

static void find_routes(void)
{
    bool is_ours = wrappers_prepare();
    bool lacks_any = false;
    for (int id = 0; id < CALL_COUNT; id++) {
        next_profiling_functions[id] = next_or_refusal(profiling_names[id]);
        next_functions[id] = next_or_refusal(profiling_names[id] + 1);
        lacks_any |= next_functions[id] == (function)refuse;
    }
    if (lacks_any)
        exports_withdraw_missing(is_missing);
    /* Where the bindings are part of MPI's own library, their calls cannot be told from its own. */
    struct code_range bindings = code_around(find_function("pmpi_init_"));
    if (bindings.from != code_around(find_function("PMPI_Comm_rank")).from)
        fortran_bindings = bindings;
    routes = is_ours ? wrappers : next_functions;
    atomic_store_explicit(&is_routed, true, memory_order_release);
}

static inline function route(enum call_id id)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&is_routed, memory_order_acquire))
        pthread_once(&once, find_routes);
    return routes[id];
}

/* Fortran's bindings convert their arguments and, more often than not, call PMPI_NAME. Recording
 * those calls covers mpif.h and both modules. Any other caller means not to be recorded. */
static inline function profiling_route(enum call_id id, const void *caller)
{
    function recorded = route(id);
    bool is_fortran =
        (uintptr_t)caller >= fortran_bindings.from && (uintptr_t)caller < fortran_bindings.to;
    return is_fortran ? recorded : next_profiling_functions[id];
}

/* A handle is an int in MPICH and a pointer in Open MPI. To pass on either, the exported functions
 * take every argument as a whole word, which is how 64-bit Linux passes integers and pointers. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WORD(type, name) uintptr_t name
#define NAME(type, name) name
#define EXPORT(symbol, target, parameters, arguments)             \
    __attribute__((visibility("default"))) int symbol parameters; \
    int symbol parameters                                         \
    {                                                             \
        latest_caller = (uintptr_t)__builtin_return_address(0);   \
        return ((int(*) parameters)target)arguments;              \
    }
#define EXPORT_BOTH(name, parameters, arguments)                                               \
    EXPORT(MPI_##name, route(CALL_##name), parameters, arguments)                              \
    EXPORT(PMPI_##name, profiling_route(CALL_##name, __builtin_return_address(0)), parameters, \
           arguments)
#define CALL(name, suffix, before, after, ...) \
    EXPORT_BOTH(name##suffix, (EACH(WORD, __VA_ARGS__)), (EACH(NAME, __VA_ARGS__)))
// NOLINTEND(bugprone-macro-parentheses)

EXPORT_BOTH(Finalize, (void), ())
ALL_CALLS
