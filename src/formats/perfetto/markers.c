/* Android's programs write their intervals into the kernel's trace, as text: "B|pid|name". */
#include "reader.h"

static uint32_t kind_named(const struct reader *reader, struct text name)
{
    return sink_named_kind(reader->sink, name.size ? name : TEXT("(unnamed)"), TEXT(""), NO_CPU);
}

/* Takes what follows the last bar off the text, since a name may hold bars too. */
static struct text take_last(struct text *rest)
{
    const char *bar = memrchr(rest->data, '|', rest->size);
    struct text last = bar ? text_after(*rest, (size_t)(bar - rest->data) + 1) : TEXT("");
    rest->size -= bar ? last.size + 1 : 0;
    return last;
}

/* "S" and "F" have a name and a cookie; "G" has a track before those, and "H" track and cookie. */
static void add_async(struct reader *reader, uint32_t process, char phase, struct text rest,
                      int64_t time)
{
    struct text cookie = take_last(&rest);
    bool has_track = phase == 'G' || phase == 'H';
    struct text track = has_track ? text_split(&rest, '|') : TEXT("async");
    uint64_t key = text_hash(cookie, text_hash(has_track ? track : rest, 0));
    uint32_t lanes = sink_lanes(reader->sink, process, track);
    if (phase == 'S' || phase == 'G')
        sink_begin(reader->sink, lanes, kind_named(reader, rest), time, key, NULL);
    else
        sink_end(reader->sink, lanes, time, key, NULL);
}

static void add_sample(struct reader *reader, uint32_t process, struct text rest, int64_t time)
{
    struct text name = text_split(&rest, '|');
    double value;
    if (parse_real(text_split(&rest, '|'), &value))
        sink_sample(reader->sink, sink_counter(reader->sink, process, NO_ID, name), time, value);
    else
        sink_warn(reader->sink, AT_NOWHERE, 0, "skipped a counter's value that is not a number");
}

/* An end need not say whose it is, so a thread stays in the process that it was first seen in. */
static int64_t process_of(struct reader *reader, int64_t tid, int64_t stated)
{
    uint32_t known = map_get(&reader->tasks.parents, (uint64_t)tid);
    if (known != NO_ID)
        return known;
    if (stated > 0 && stated <= INT32_MAX)
        map_put(&reader->tasks.parents, (uint64_t)tid, (uint32_t)stated);
    return stated > 0 && stated <= INT32_MAX ? stated : tid;
}

void follow_marker(struct reader *reader, int64_t tid, struct text marker, int64_t time)
{
    while (marker.size && (marker.data[marker.size - 1] == '\n' || !marker.data[marker.size - 1]))
        marker.size--;
    struct text rest = marker, letter = text_split(&rest, '|');
    int64_t stated = 0;
    bool has_pid = parse_integer(text_split(&rest, '|'), &stated);
    char phase = letter.size == 1 ? letter.data[0] : '\0';
    if (!phase || !strchr("BEINCSFGH", phase) || (!has_pid && phase != 'E'))
        return; /* any program may write any text there */
    if (phase == 'C') {
        add_sample(reader, tasks_process(reader, stated), rest, time);
        return;
    }
    if (strchr("SFGH", phase)) {
        add_async(reader, tasks_process(reader, stated), phase, rest, time);
        return;
    }
    uint32_t thread = tasks_thread(reader, process_of(reader, tid, stated), tid);
    if (phase == 'N')
        text_split(&rest, '|'); /* its track */
    if (phase == 'B')
        sink_begin(reader->sink, thread, kind_named(reader, rest), time, 0, NULL);
    else if (phase == 'E')
        sink_end(reader->sink, thread, time, 0, NULL);
    else
        sink_instant(reader->sink, thread, kind_named(reader, rest), time, NULL);
}
