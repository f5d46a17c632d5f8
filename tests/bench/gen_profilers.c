/* gen-trace's run as Extrae, perf script and rocprofv3 would write it. */
#include "gen_trace.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ID = 1000, DEEPEST = 8 };

/* ---- Paraver: an event for each start and end. The names are in the format "pcf" ---- */

static unsigned type_of(unsigned state)
{
    return strncmp(states[state].name, "MPI_", 4) == 0 ? 50000001 : 60000019;
}

static void paraver_head(const struct job *job)
{
    printf("#Paraver (01/01/2026 at 00:00):0_ns:0:1:%u(", job->ranks);
    for (unsigned rank = 0; rank < job->ranks; rank++)
        printf("%s%u:0", rank ? "," : "", job->lane_count / job->ranks);
    printf("),0\n");
}

static char *paraver_event(char *p, const struct job *job, const struct event *e)
{
    const struct lane *lane = &job->lanes[e->lane];
    return p + snprintf(p, MAX_EVENT_BYTES, "2:%u:1:%u:%u:%" PRIu64 ":%u:%u\n", e->lane + 1,
                        lane->rank + 1, lane->thread + 1, e->time, type_of(e->state),
                        e->is_start ? e->state : 0U);
}

static void pcf_head(const struct job *job)
{
    (void)job;
    printf("EVENT_TYPE\n9 50000001 MPI call\n0 60000019 User function\nVALUES\n0 End\n");
    for (unsigned s = NONE + 1; s < STATE_COUNT; s++)
        printf("%u %s\n", s, states[s].name);
}

static char *no_event(char *p, const struct job *job, const struct event *e)
{
    (void)job, (void)e;
    return p;
}

/* ---- perf script: a sample at each start, with a period so long that all samples touch. An
 * interval thus lasts until the next starts, and only their number is exact ---- */

static struct stack {
    uint16_t states[DEEPEST]; /* above the depth, those that ended last */
    unsigned depth;
    uint64_t ended; /* or 0 after a start */
} * stacks;

static void perf_head(const struct job *job)
{
    stacks = calloc(job->lane_count, sizeof *stacks);
    if (!stacks)
        exit(1);
}

static char *put_sample(char *p, const struct job *job, uint32_t lane, uint64_t time)
{
    enum { LINE = 100 };
    p += snprintf(p, LINE, "app %u/%u %5" PRIu64 ".%09" PRIu64 ": 9000000000 cpu-clock: \n",
                  FIRST_ID + job->lanes[lane].rank, FIRST_ID + lane, time / 1000000000,
                  time % 1000000000);
    for (unsigned i = stacks[lane].depth; i-- > 0;) {
        unsigned state = stacks[lane].states[i];
        p += snprintf(p, LINE, "\t%16x %s+0x26 (/opt/app)\n", 0x1026 + 0x100 * state,
                      states[state].name);
    }
    *p++ = '\n';
    return p;
}

static char *perf_event(char *p, const struct job *job, const struct event *e)
{
    struct stack *stack = &stacks[e->lane];
    if (!e->is_start) {
        stack->depth--;
        stack->ended = e->time;
        return p;
    }
    /* Two calls of one function in a row need a sample between them. Outside all others, where
     * that would be one more interval, the second gets another name. */
    bool is_repeat = stack->ended && stack->states[stack->depth] == e->state;
    if (is_repeat && stack->depth)
        p = put_sample(p, job, e->lane, stack->ended);
    stack->states[stack->depth] = is_repeat && !stack->depth ? MALLOC : e->state;
    stack->depth++;
    stack->ended = 0;
    return put_sample(p, job, e->lane, e->time);
}

static void perf_tail(const struct job *job)
{
    (void)job;
    free(stacks);
}

/* ---- rocpd: a region and an event for each interval. The output must be a file ---- */

#define TABLE(name, columns)                                                \
    "CREATE TABLE rocpd_" name "_0a (id INTEGER PRIMARY KEY, guid DEFAULT " \
    "'00000000-0000-7000-8000-00000000000a', " columns ");"

static sqlite3 *database;
static sqlite3_stmt *add_event, *add_region;

static void need(bool holds)
{
    if (!holds) {
        fprintf(stderr, "gen-trace: %s\n", sqlite3_errmsg(database));
        exit(1);
    }
}

static void execute(char *sql)
{
    need(sql && sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_free(sql);
}

static void rocpd_head(const struct job *job)
{
    /* clang-format off */
    static const char schema[] =
        TABLE("string", "string")
        TABLE("info_process", "nid, command, environment")
        TABLE("event", "category_id, stack_id, parent_stack_id DEFAULT 0, correlation_id DEFAULT 0, "
                       "call_stack DEFAULT '{}', line_info DEFAULT '{}', extdata DEFAULT '{}'")
        TABLE("region", "nid DEFAULT 1234567, pid, tid, start, end, name_id, event_id, "
                        "extdata DEFAULT '{}'")
        TABLE("kernel_dispatch", "start, end");
    /* clang-format on */
    need(sqlite3_open("/dev/stdout", &database) == SQLITE_OK);
    execute(
        sqlite3_mprintf("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; %s", schema));
    for (unsigned s = NONE + 1; s < STATE_COUNT; s++)
        execute(
            sqlite3_mprintf("INSERT INTO rocpd_string_0a (id, string) VALUES (%u, %Q), (%u, %Q)", s,
                            states[s].name, STATE_COUNT + s, states[s].category));
    for (unsigned rank = 0; rank < job->ranks; rank++)
        execute(sqlite3_mprintf("INSERT INTO rocpd_info_process_0a (id, environment) VALUES "
                                "(%u, '{\"PMI_RANK\": \"%u\"}')",
                                FIRST_ID + rank, rank));
    need(sqlite3_prepare_v2(database,
                            "INSERT INTO rocpd_event_0a (category_id, stack_id) VALUES (?, ?)", -1,
                            &add_event, NULL) == SQLITE_OK &&
         sqlite3_prepare_v2(database,
                            "INSERT INTO rocpd_region_0a (pid, tid, start, end, name_id, event_id) "
                            "VALUES (?, ?, ?, ?, ?, ?)",
                            -1, &add_region, NULL) == SQLITE_OK);
}

static void insert(sqlite3_stmt *statement, const uint64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        sqlite3_bind_int64(statement, i + 1, (int64_t)values[i]);
    need(sqlite3_step(statement) == SQLITE_DONE);
    sqlite3_reset(statement);
}

static char *rocpd_event(char *p, const struct job *job, const struct event *e)
{
    static uint64_t id;
    id++;
    insert(add_event, (const uint64_t[]){STATE_COUNT + e->state, id}, 2);
    insert(add_region,
           (const uint64_t[]){FIRST_ID + job->lanes[e->lane].rank, FIRST_ID + e->lane, e->start,
                              e->time, e->state, id},
           6);
    return p;
}

static void rocpd_tail(const struct job *job)
{
    (void)job;
    sqlite3_finalize(add_event);
    sqlite3_finalize(add_region);
    execute(sqlite3_mprintf("COMMIT"));
    sqlite3_close(database);
}

const struct format profiler_formats[PROFILER_FORMAT_COUNT] = {
    {"paraver", true, paraver_head, paraver_event, NULL},
    {"pcf", false, pcf_head, no_event, NULL},
    {"perf", true, perf_head, perf_event, perf_tail},
    {"rocpd", false, rocpd_head, rocpd_event, rocpd_tail},
};
