/* gen-trace's protobuf formats: Perfetto as its SDK writes it, and XPlane with one host plane. */
#include "gen_trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_PID = 100, FIRST_TID = 1000, SIZE_BYTES = 4, SDK_CLOCK = 64 };

static char *put_varint(char *p, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *p++ = (char)(value | 0x80);
    *p++ = (char)value;
    return p;
}

static char *put_number(char *p, uint64_t field, uint64_t value)
{
    return put_varint(put_varint(p, field << 3), value);
}

static char *put_head(char *p, uint64_t field, uint64_t size)
{
    return put_varint(put_varint(p, field << 3 | 2), size);
}

static char *put_text(char *p, uint64_t field, const char *text)
{
    return mempcpy(put_head(p, field, strlen(text)), text, strlen(text));
}

/* Returns where the content starts. The size is padded, and filled in by close_message(). */
static char *open_message(char *p, uint64_t field)
{
    return put_varint(p, field << 3 | 2) + SIZE_BYTES;
}

static char *close_message(char *start, char *end)
{
    for (int i = 0; i < SIZE_BYTES; i++)
        start[i - SIZE_BYTES] = (char)(((end - start) >> 7 * i & 0x7f) | (i + 1 < SIZE_BYTES) << 7);
    return end;
}

static void print_bytes(const char *start, const char *end)
{
    if (start != end)
        fwrite(start, 1, (size_t)(end - start), stdout);
}

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

/* ---- Perfetto: a sequence for each thread, with interned names and an incremental clock ---- */

static uint64_t *lane_times;

static char *put_entry(char *p, uint64_t field, unsigned id, const char *name)
{
    char *entry = open_message(p, field);
    return close_message(entry, put_text(put_number(entry, 1, id), 2, name));
}

static char *put_track(char *p, uint64_t uuid, const struct lane *lane, uint32_t tid)
{
    char name[32], *packet = open_message(p, 1), *track = open_message(packet, 60);
    char *task = open_message(put_number(track, 1, uuid), tid ? 4 : 3);
    snprintf(name, sizeof name, tid ? "thread %u" : "rank %u", tid ? lane->thread : lane->rank);
    p = put_number(task, 1, FIRST_PID + lane->rank);
    p = put_text(tid ? put_number(p, 2, tid) : p, tid ? 5 : 6, name);
    return close_message(packet, close_message(track, close_message(task, p)));
}

static char *put_sequence_start(char *p, uint32_t lane)
{
    char *packet = open_message(p, 1);
    char *snapshot = open_message(put_number(put_number(packet, 10, lane + 2), 13, 1), 6);
    char *clock = open_message(snapshot, 1);
    clock = open_message(close_message(clock, put_number(clock, 1, 6)), 1);
    p = close_message(clock, put_number(put_number(clock, 1, SDK_CLOCK), 3, 1));
    char *defaults = open_message(close_message(snapshot, p), 59);
    char *of_events = open_message(put_number(defaults, 58, SDK_CLOCK), 11);
    p = close_message(of_events, put_number(of_events, 11, FIRST_TID + lane));
    char *interned = p = open_message(close_message(defaults, p), 12);
    for (unsigned s = NONE + 1; s < STATE_COUNT; s++)
        p = put_entry(put_entry(p, 1, s, states[s].category), 2, s, states[s].name);
    return close_message(packet, close_message(interned, p));
}

void perfetto_head(const struct job *job)
{
    static char bytes[1 << 14];
    lane_times = checked(calloc(job->lane_count, sizeof *lane_times));
    for (uint32_t i = 0; i < job->lane_count; i++) {
        const struct lane *lane = &job->lanes[i];
        char *p = put_track(bytes, UINT64_C(1) << 40 | lane->rank, lane, 0);
        print_bytes(bytes, put_sequence_start(put_track(p, FIRST_TID + i, lane, FIRST_TID + i), i));
    }
}

char *perfetto_event(char *p, const struct job *job, const struct event *e)
{
    (void)job;
    char *packet = p + 2; /* the service writes a packet's size without padding */
    char *event = open_message(put_number(packet, 8, e->time - lane_times[e->lane]), 11);
    char *end = e->is_start ? put_number(put_number(event, 3, e->state), 10, e->state) : event;
    end = close_message(event, put_number(end, 9, e->is_start ? 1 : 2));
    end = put_number(put_number(put_number(end, 13, 2), 3, 0), 10, e->lane + 2);
    put_head(p, 1, (uint64_t)(end - packet));
    lane_times[e->lane] = e->time;
    return end;
}

void perfetto_tail(const struct job *job)
{
    (void)job;
    free(lane_times);
}

/* ---- XPlane: a line's size comes before its events, so all are held until the end ---- */

static struct held_line {
    char *bytes;
    size_t size, capacity;
} * lines;

static char *make_room(struct held_line *line)
{
    if (line->size + MAX_EVENT_BYTES > line->capacity) {
        line->capacity = 2 * line->capacity + MAX_EVENT_BYTES;
        line->bytes = checked(realloc(line->bytes, line->capacity));
    }
    return line->bytes + line->size;
}

void xplane_head(const struct job *job)
{
    lines = checked(calloc(job->lane_count, sizeof *lines));
    for (uint32_t i = 0; i < job->lane_count; i++) {
        char name[48], *start = make_room(&lines[i]);
        snprintf(name, sizeof name, "thread %u.%u", job->lanes[i].rank, job->lanes[i].thread);
        lines[i].size = (size_t)(put_text(put_number(start, 1, FIRST_TID + i), 2, name) - start);
    }
}

char *xplane_event(char *p, const struct job *job, const struct event *e)
{
    (void)job;
    char *start = make_room(&lines[e->lane]), *event = start + 2;
    char *end = put_number(put_number(event, 1, e->state), 2, e->start * 1000);
    end = put_number(end, 3, (e->time - e->start) * 1000);
    put_head(start, 4, (uint64_t)(end - event));
    lines[e->lane].size += (size_t)(end - start);
    return p;
}

void xplane_tail(const struct job *job)
{
    static char kinds[1 << 14];
    char head[64], name[32], *name_end = put_text(name, 2, "/host:CPU"), *p = kinds;
    for (unsigned s = NONE + 1; s < STATE_COUNT; s++) {
        char *entry = open_message(p, 4);
        p = close_message(entry, put_entry(put_number(entry, 1, s), 2, s, states[s].name));
    }
    uint64_t size = (uint64_t)(name_end - name) + (uint64_t)(p - kinds);
    for (uint32_t i = 0; i < job->lane_count; i++)
        size += (uint64_t)(put_head(head, 3, lines[i].size) - head) + lines[i].size;
    print_bytes(head, put_head(head, 1, size));
    print_bytes(name, name_end);
    for (uint32_t i = 0; i < job->lane_count; i++) {
        print_bytes(head, put_head(head, 3, lines[i].size));
        print_bytes(lines[i].bytes, lines[i].bytes + lines[i].size);
        free(lines[i].bytes);
    }
    print_bytes(kinds, p);
    free(lines);
}
