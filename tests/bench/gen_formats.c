/* The formats that gen-trace writes. Heads and tails go through printf, events into a buffer. */
#include "gen_trace.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_TID = 1000 };

static char *put(char *p, const char *text)
{
    return mempcpy(p, text, strlen(text));
}

static char *put_digits(char *p, uint64_t value, int digits)
{
    for (int i = digits - 1; i >= 0; i--, value /= 10)
        p[i] = (char)('0' + value % 10);
    return p + digits;
}

static char *put_uint(char *p, uint64_t value)
{
    int digits = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        digits++;
    return put_digits(p, value, digits);
}

static char *put_micros(char *p, uint64_t ns)
{
    return put_digits(put(put_uint(p, ns / 1000), "."), ns % 1000, 3);
}

static char *put_seconds(char *p, uint64_t ns)
{
    return put_digits(put(put_uint(p, ns / 1000000000), "."), ns % 1000000000, 9);
}

static void chrome_head(const struct job *job)
{
    printf("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (uint32_t i = 0; i < job->lane_count; i++) {
        unsigned rank = job->lanes[i].rank, thread = job->lanes[i].thread;
        if (thread == 0)
            printf("%s\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%u,\"tid\":0,"
                   "\"args\":{\"name\":\"rank %u\"}}",
                   i > 0 ? "," : "", rank, rank);
        printf(",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%u,\"tid\":%u,"
               "\"args\":{\"name\":\"thread %u\"}}",
               rank, FIRST_TID + i, thread);
    }
}

static char *chrome_event(char *p, const struct job *job, const struct event *e)
{
    p = put(put(p, ",\n{\"name\":\""), states[e->state].name);
    p = put(put(p, "\",\"cat\":\""), states[e->state].category);
    p = put_micros(put(p, "\",\"ph\":\"X\",\"ts\":"), e->start);
    p = put_micros(put(p, ",\"dur\":"), e->time - e->start);
    p = put_uint(put(p, ",\"pid\":"), job->lanes[e->lane].rank);
    p = put_uint(put(p, ",\"tid\":"), FIRST_TID + e->lane);
    return put(p, "}");
}

static void chrome_tail(const struct job *job)
{
    (void)job;
    printf("\n]}\n");
}

static void kineto_head(const struct job *job)
{
    printf("{\n  \"schemaVersion\": 1,\n  \"deviceProperties\": [\n  ],\n"
           "  \"record_shapes\": 1,\n  \"traceEvents\": [");
    for (uint32_t i = 0; i < job->lane_count; i++) {
        unsigned rank = job->lanes[i].rank, thread = job->lanes[i].thread;
        if (thread == 0)
            printf("%s\n  {\n    \"name\": \"process_name\", \"ph\": \"M\", \"ts\": 0.000, "
                   "\"pid\": %u, \"tid\": 0,\n"
                   "    \"args\": {\n      \"name\": \"rank %u\"\n    }\n  }",
                   i > 0 ? "," : "", rank, rank);
        printf(",\n  {\n    \"name\": \"thread_name\", \"ph\": \"M\", \"ts\": 0.000, "
               "\"pid\": %u, \"tid\": %u,\n"
               "    \"args\": {\n      \"name\": \"thread %u\"\n    }\n  }",
               rank, FIRST_TID + i, thread);
    }
}

static char *kineto_event(char *p, const struct job *job, const struct event *e)
{
    static uint64_t index;
    p = put(p, ",\n  {\n    \"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"");
    p = put(p, states[e->state].name);
    p = put_uint(put(p, "\", \"pid\": "), job->lanes[e->lane].rank);
    p = put_uint(put(p, ", \"tid\": "), FIRST_TID + e->lane);
    p = put_micros(put(p, ",\n    \"ts\": "), e->start);
    p = put_micros(put(p, ", \"dur\": "), e->time - e->start);
    p = put_uint(put(p, ",\n    \"args\": {\n      \"External id\": "), index + 1);
    p = put(p, ",\"Record function id\": 0, ");
    if (e->state >= STD_SORT && e->state <= SCATTER) { /* the numerical kernels have shapes */
        p = put(p, "\"Input type\": [\"float\", \"Scalar\"], \"Input Dims\": [[");
        p = put(put_uint(p, 64u << e->start % 5), ", 1024], []], ");
    }
    p = put_uint(put(p, "\"Ev Idx\": "), index++);
    return put(p, "\n    }\n  }");
}

static void kineto_tail(const struct job *job)
{
    (void)job;
    printf("\n  ],\n  \"traceName\": \"gen-trace\",\n  \"displayTimeUnit\": \"ms\"\n}\n");
}

static void paje_head(const struct job *job)
{
    fputs("%EventDef PajeDefineContainerType 0\n"
          "% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
          "%EventDef PajeDefineStateType 1\n"
          "% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
          "%EventDef PajeDefineEntityValue 2\n"
          "% Alias string\n% Type string\n% Name string\n% Color color\n%EndEventDef\n"
          "%EventDef PajeCreateContainer 3\n"
          "% Time date\n% Alias string\n% Type string\n% Container string\n% Name string\n"
          "%EndEventDef\n"
          "%EventDef PajeDestroyContainer 4\n"
          "% Time date\n% Type string\n% Name string\n%EndEventDef\n"
          "%EventDef PajePushState 5\n"
          "% Time date\n% Type string\n% Container string\n% Value string\n%EndEventDef\n"
          "%EventDef PajePopState 6\n"
          "% Time date\n% Type string\n% Container string\n%EndEventDef\n"
          "0 R 0 rank\n0 T R thread\n1 S T state\n",
          stdout);
    for (unsigned s = NONE + 1; s < STATE_COUNT; s++)
        printf("2 s%u S \"%s\" \"0.%u 0.%u 0.%u\"\n", s, states[s].name, 1 + s * 2 % 9,
               2 + s * 3 % 7, 1 + s % 5 * 2);
    for (unsigned i = 0; i < job->lane_count; i++) {
        unsigned rank = job->lanes[i].rank, thread = job->lanes[i].thread;
        if (thread == 0)
            printf("3 0.000000000 r%u R 0 \"rank %u\"\n", rank, rank);
        printf("3 0.000000000 t%u T r%u \"thread %u.%u\"\n", i, rank, rank, thread);
    }
}

static char *paje_event(char *p, const struct job *job, const struct event *e)
{
    (void)job;
    *p++ = e->is_start ? '5' : '6';
    p = put_seconds(put(p, " "), e->time);
    p = put_uint(put(p, " S t"), e->lane);
    if (e->is_start)
        p = put_uint(put(p, " s"), e->state);
    return put(p, "\n");
}

static void paje_tail(const struct job *job)
{
    char end[32];
    *put_seconds(end, job->span) = '\0';
    for (unsigned i = 0; i < job->lane_count; i++)
        printf("4 %s T t%u\n", end, i);
    for (unsigned rank = 0; rank < job->ranks; rank++)
        printf("4 %s R r%u\n", end, rank);
}

static void csv_head(const struct job *job)
{
    (void)job;
    printf("node,rank,thread,cpu,state,start,end\n");
}

static char *csv_event(char *p, const struct job *job, const struct event *e)
{
    const struct lane *lane = &job->lanes[e->lane];
    p = put_uint(put(p, "node"), lane->rank / RANKS_PER_NODE);
    p = put_uint(put(p, ","), lane->rank);
    p = put_uint(put(p, ","), lane->thread);
    p = put_uint(put(p, ","), lane->cpu);
    p = put(put(p, ","), states[e->state].name);
    p = put_seconds(put(p, ","), e->start);
    p = put_seconds(put(p, ","), e->time);
    return put(p, "\n");
}

const struct format formats[FORMAT_COUNT] = {
    {"chrome", false, chrome_head, chrome_event, chrome_tail},
    {"kineto", false, kineto_head, kineto_event, kineto_tail},
    {"perfetto", true, perfetto_head, perfetto_event, perfetto_tail},
    {"xplane", false, xplane_head, xplane_event, xplane_tail},
    {"paje", true, paje_head, paje_event, paje_tail},
    {"csv", false, csv_head, csv_event, NULL},
};
