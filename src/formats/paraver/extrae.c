#include "extrae.h"

#include <inttypes.h>

#define WAITING "Paraver wait" /* a built-in rule gives this category the class `wait` */

/* The first that fits counts. USE_PHASE needs named values, and is USE_LEVEL without. */
static const struct convention {
    int64_t first, last;
    enum event_use use;
    const char *category;
    bool is_vague; /* its values' names say too little without the type's */
} conventions[] = {
    {50000001, 50000005, USE_MPI, "MPI", false},
    {50100001, 50100002, USE_BYTES, "", false},
    {50100003, 50100003, USE_ROOT, "", false},
    {50100004, 50100004, USE_COMMUNICATOR, "", false},
    {50000110, 50000110, USE_BYTES, "", false}, /* of MPI's I/O */
    {50001000, 50001000, USE_BYTES, "", false}, /* of a one-sided call */
    {50000000, 50999999, USE_NOTHING, "", false},

    {40000003, 40000003, USE_CALL, "measurement", false},
    {40000004, 40000005, USE_CALL, "file I/O", false},
    {40000011, 40000011, USE_BYTES, "", false},
    {TYPE_CPU, TYPE_CPU, USE_CPU, "", false},
    {40000040, 40000040, USE_PHASE, "memory allocation", false},
    {42000000, 42999999, USE_COUNT, "", false},
    {43000000, 47999999, USE_LEVEL, "", false},
    {30000000, 41999999, USE_NOTHING, "", false}, /* samples, and the tracer's own notes */

    {60000019, 60000019, USE_FUNCTION, "function", false},
    {60000018, 60000018, USE_FUNCTION, "OpenMP", false},
    {60000023, 60000023, USE_FUNCTION, "OpenMP", false},
    {60000020, 60000020, USE_FUNCTION, "pthread", false},
    {60000005, 60000005, USE_CALL, WAITING, true}, /* a barrier */
    {60000016, 60000016, USE_CALL, WAITING, true}, /* a join */
    {60000022, 60000022, USE_CALL, WAITING, true}, /* taskwait */
    {60000028, 60000028, USE_NOTHING, "", false},  /* ids and addresses */
    {60000032, 60000032, USE_NOTHING, "", false},
    {60000100, 60999999, USE_NOTHING, "", false}, /* lines of source */
    {60000000, 60000099, USE_PHASE, "OpenMP", true},
    {61000000, 61000000, USE_CALL, "pthread", false},
    {63000001, 63000001, USE_CALL, "CUDA", false},
    {63000002, 63000002, USE_BYTES, "", false},
    {63000119, 63000119, USE_NOTHING, "", false},
    {70000000, 70000999, USE_NOTHING, "", false}, /* callers */
    {80000000, 80000999, USE_NOTHING, "", false},
    {INT64_MIN, INT64_MAX, USE_PHASE, "event", false},
};

static const struct convention *convention_of(int64_t type)
{
    const struct convention *at = conventions;
    while (type < at->first || type > at->last)
        at++;
    return at;
}

enum event_use extrae_use(const struct pcf *pcf, int64_t type)
{
    enum event_use use = convention_of(type)->use;
    return use == USE_PHASE && !pcf_names_values(pcf, type) ? USE_LEVEL : use;
}

const char *extrae_name_state(const struct pcf *pcf, int64_t state, struct buffer *name)
{
    enum { IDLE = 0, NOT_CREATED = 2, MESSAGE = 3, SYNCHRONISATION = 5, WAIT = 8, BLOCKED = 9 };
    if (pcf_state(pcf, state).size)
        buffer_add_text(name, pcf_state(pcf, state));
    else if (state == STATE_RUNNING)
        buffer_add_string(name, "Running");
    else
        buffer_printf(name, "state %" PRId64, state);
    return state == IDLE || state == NOT_CREATED || state == MESSAGE || state == SYNCHRONISATION ||
                   state == WAIT || state == BLOCKED
               ? WAITING
               : "";
}

static void add_type(const struct pcf *pcf, int64_t type, struct buffer *name)
{
    if (pcf_type(pcf, type).size)
        buffer_add_text(name, pcf_type(pcf, type));
    else
        buffer_printf(name, "event %" PRId64, type);
}

const char *extrae_name_event(const struct pcf *pcf, int64_t type, int64_t value,
                              struct buffer *name)
{
    const struct convention *convention = convention_of(type);
    struct text own = pcf_value(pcf, type, value);
    if (strcmp(convention->category, "measurement") == 0) {
        buffer_add_string(name, "trace buffer flush");
    } else if (text_is_any_case(own, "Begin")) {
        add_type(pcf, type, name);
    } else if (own.size && !convention->is_vague) {
        buffer_add_text(name, own);
    } else {
        add_type(pcf, type, name);
        if (own.size)
            buffer_printf(name, ": %.*s", TEXT_ARGS(own));
        else
            buffer_printf(name, ": %" PRId64, value);
    }
    return convention->category;
}

void extrae_name_counter(const struct pcf *pcf, int64_t type, struct buffer *name)
{
    add_type(pcf, type, name);
    if (convention_of(type)->use != USE_COUNT)
        return;
    const char *remark = text_find(buffer_text(name), " ["); /* "PAPI_TOT_CYC [Total cycles]" */
    name->size = remark ? (size_t)(remark - name->data) : name->size;
    buffer_add_string(name, "/s");
}
