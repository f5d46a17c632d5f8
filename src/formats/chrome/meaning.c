#include "meaning.h"

#include "dialect.h"
#include "exported.h"
#include "layup/trace/attributes.h"
#include "microseconds.h"

#include <inttypes.h>

/* Names that stand in for the file's, with space for the cache's wide loads. */
static const char default_pid[PAIR_HEAD_SIZE] = "0";
static const char no_category[PAIR_HEAD_SIZE] = "";
static const char launch_name[PAIR_HEAD_SIZE] = "launch";

/* ---- An event's members ---- */

static inline bool has(const struct event *event, enum member member)
{
    return event->members[member].at != 0;
}

static inline struct text text_in(const struct interpreter *in, const struct event *event,
                                  enum member member)
{
    return json_text(in->json, event->members[member]);
}

/* 41.0 and 41 are one id: pandas writes the first for a column with gaps. */
static struct text without_zero_fraction(struct text id)
{
    size_t size = id.size;
    while (size && id.data[size - 1] == '0')
        size--;
    int64_t number;
    bool has_point = size && (id.data[size - 1] == '.' || id.data[size - 1] == ',');
    struct text whole = {id.data, size - has_point};
    return has_point && parse_integer(whole, &number) ? whole : id;
}

static inline struct text pid_of(const struct interpreter *in, const struct event *event)
{
    return has(event, MEMBER_PID) ? text_in(in, event, MEMBER_PID) : (struct text){default_pid, 1};
}

static inline struct text tid_of(const struct interpreter *in, const struct event *event)
{
    return has(event, MEMBER_TID) ? text_in(in, event, MEMBER_TID) : pid_of(in, event);
}

static uint64_t offset_of(const struct interpreter *in, const struct event *event)
{
    return in->offset + event->members[MEMBER_PH].at;
}

static void warn(struct interpreter *in, const struct event *event, const char *what)
{
    sink_warn(in->sink, AT_BYTE, offset_of(in, event), "%s", what);
}

static inline bool read_time(struct interpreter *in, const struct event *event, int64_t *time)
{
    if (parse_microseconds(text_in(in, event, MEMBER_TS), time))
        return true;
    warn(in, event, "skipped an event whose \"ts\" is missing or is not a time in microseconds");
    return false;
}

/* Fills `detail` and returns it, or returns NULL where the event has no arguments. */
static inline struct detail *read_detail(const struct interpreter *in, const struct event *event,
                                         struct detail *detail)
{
    struct span args = event->members[MEMBER_ARGS];
    if (args.size <= 2 || !json_is_object(in->json, args))
        return NULL;
    *detail = (struct detail){
        .attributes = text_trim(json_text(in->json, (struct span){args.at + 1, args.size - 2}))};
    return detail->attributes.size ? detail : NULL;
}

static struct text unescaped(struct text text, struct buffer *scratch)
{
    if (!memchr(text.data, '\\', text.size))
        return text;
    buffer_clear(scratch);
    json_unescape(text, scratch);
    return buffer_text(scratch);
}

static struct text id_text(struct text id, struct buffer *scratch)
{
    return without_zero_fraction(unescaped(id, scratch));
}

struct text interpret_string(struct interpreter *interpreter, struct span string,
                             struct buffer *scratch)
{
    return unescaped(json_text(interpreter->json, string), scratch);
}

/* Hashes the id that ties events together within a category. Warns where there is none. */
static bool read_chain(struct interpreter *in, const struct event *event, struct text category,
                       uint64_t *chain)
{
    uint64_t seed = text_hash(category, sink_file_key(in->sink));
    if (has(event, MEMBER_ID_SCOPE))
        seed = text_hash(text_in(in, event, MEMBER_ID_SCOPE), seed);
    struct span id = event->members[MEMBER_ID];
    if (!id.at)
        id = json_find(in->json, event->members[MEMBER_ID2], "global");
    if (!id.at) {
        id = json_find(in->json, event->members[MEMBER_ID2], "local");
        seed = text_hash(without_zero_fraction(pid_of(in, event)), seed);
    }
    *chain = text_hash(without_zero_fraction(json_text(in->json, id)), seed);
    if (!id.at)
        warn(in, event, "skipped a flow or async event that has no \"id\"");
    return id.at != 0;
}

/* A begin or an end among those of `key`. An end need not give a name. */
static struct boundary boundary_of(const struct interpreter *in, const struct event *event,
                                   int64_t time, uint64_t key, bool begins)
{
    struct text name = text_in(in, event, MEMBER_NAME);
    return (struct boundary){time, key, begins || name.size ? text_hash(name, key) | 1 : 0,
                             offset_of(in, event)};
}

/* Its id is the thread, its parent the process, and its flags the traits that the track table
 * knows. */
static inline struct pair_value track_of(struct interpreter *in, const struct event *event,
                                         unsigned traits)
{
    struct text pid = pid_of(in, event);
    struct text tid = tid_of(in, event);
    struct pair_value *known = pair_find(&in->tracks, pid, tid);
    if (known && !(traits & ~known->flags))
        return *known;

    struct track track = track_table_track(in->track_table, in->sink, id_text(pid, &in->first_text),
                                           id_text(tid, &in->second_text), traits);
    if (!known) {
        struct pair_value value = {.id = track.thread, .parent = track.process};
        known = pair_add(&in->tracks, pid, tid, value);
    }
    known->flags |= traits;
    return *known;
}

/* Its flags are the category's traits. */
static inline struct pair_value kind_named(struct interpreter *in, struct text name,
                                           struct text category)
{
    struct pair_value *known = pair_find(&in->kinds, name, category);
    if (known)
        return *known;

    struct text state = name.size ? unescaped(name, &in->first_text) : TEXT("(unnamed)");
    struct pair_value value = {
        .id = sink_named_kind(in->sink, state, unescaped(category, &in->second_text), NO_CPU),
        .flags = category_traits(category),
    };
    return *pair_add(&in->kinds, name, category, value);
}

static inline struct pair_value kind_of(struct interpreter *in, const struct event *event)
{
    return kind_named(in, text_in(in, event, MEMBER_NAME), text_in(in, event, MEMBER_CAT));
}

/* Without its category, since unitrace gives every flow one of its own. */
static uint32_t arrow_kind(struct interpreter *in, struct text name)
{
    return kind_named(in, name, (struct text){no_category, 0}).id;
}

/* ---- Arrows ---- */

static void add_flow_point(struct interpreter *in, const struct event *event, int64_t time,
                           enum end_role role)
{
    struct text category = text_in(in, event, MEMBER_CAT);
    struct text name = text_in(in, event, MEMBER_NAME);
    struct arrow_end end = {.role = role, .type = flow_type(category, name), .time = time};
    if (!read_chain(in, event, flow_family(category), &end.key))
        return;
    if (!text_equal(flow_family(category), LAUNCH_CATEGORY)) /* those go by correlation alone */
        end.key = text_hash(name, end.key);
    else if (time == 0 && role == END_CHAIN_FINISH && !in->is_export) /* see add_interval() */
        return;
    if (has(event, MEMBER_LAYUP))
        exported_read_arrow(in->json, event->members[MEMBER_LAYUP], category, &end);
    end.thread = track_of(in, event, 0).id;
    end.kind = arrow_kind(in, end.type == ARROW_LAUNCH ? text_of(launch_name) : name);
    end.binds_next = role == END_CHAIN_FINISH && !text_is(text_in(in, event, MEMBER_BP), "e");
    sink_arrow_end(in->sink, &end);
}

/* An interval may itself be a point of a flow. */
static void add_bound_flow(struct interpreter *in, const struct event *event, uint32_t thread,
                           int64_t time)
{
    bool flows_in = text_is(text_in(in, event, MEMBER_FLOW_IN), "true");
    bool flows_out = text_is(text_in(in, event, MEMBER_FLOW_OUT), "true");
    if (!flows_in && !flows_out)
        return;
    struct arrow_end end = {
        .key = text_hash(without_zero_fraction(text_in(in, event, MEMBER_BIND_ID)),
                         sink_file_key(in->sink)),
        .role = END_CHAIN_START,
        .type = ARROW_FLOW,
        .thread = thread,
        .kind = arrow_kind(in, text_in(in, event, MEMBER_NAME)),
        .time = time,
    };
    if (flows_in)
        end.role = flows_out ? END_CHAIN_STEP : END_CHAIN_FINISH;
    sink_arrow_end(in->sink, &end);
}

/* Under the key of the flow that may repeat it, so that the two make one arrow. */
static void add_correlation(struct interpreter *in, const struct event *event, unsigned traits,
                            int64_t time, struct detail *detail)
{
    struct span found = json_find(in->json, event->members[MEMBER_ARGS], "correlation");
    struct text id = without_zero_fraction(json_text(in->json, found));
    int64_t correlation;
    if (!parse_integer(id, &correlation))
        return;
    detail_set(detail, FIELD_CORRELATION, correlation);
    if (correlation == 0 || in->is_export || !(traits & (TRAIT_LAUNCHES | TRAIT_LAUNCHED)))
        return;

    struct arrow_end end = {
        .key = text_hash(id, text_hash(LAUNCH_CATEGORY, sink_file_key(in->sink))),
        .role = traits & TRAIT_LAUNCHES ? END_FAN_SOURCE : END_FAN_TARGET,
        .type = ARROW_LAUNCH,
        .thread = track_of(in, event, traits | TRAIT_PROFILER).id,
        .kind = arrow_kind(in, text_of(launch_name)),
        .time = time,
    };
    detail_set(&end.detail, FIELD_CORRELATION, correlation);
    sink_arrow_end(in->sink, &end);
}

/* ---- Intervals, instants and counters ---- */

/* The kind of an event that layup exported. Adds its typed fields to `detail`. */
static uint32_t exported_kind(struct interpreter *in, const struct event *event,
                              struct detail *detail)
{
    struct kind kind = exported_read_event(in->json, event->members[MEMBER_LAYUP], detail);
    struct text name = interpret_string(in, event->members[MEMBER_NAME], &in->first_text);
    kind.state = sink_state(in->sink, name);
    name = interpret_string(in, event->members[MEMBER_CAT], &in->first_text);
    kind.category = sink_category(in->sink, name);
    return sink_kind(in->sink, kind);
}

/* An "X" event, or with `is_whole` false a "B". */
static inline void add_interval(struct interpreter *in, const struct event *event, int64_t begin,
                                bool is_whole)
{
    int64_t length = 0;
    if (is_whole && (!parse_microseconds(text_in(in, event, MEMBER_DUR), &length) || length < 0)) {
        warn(in, event, "skipped a complete event whose \"dur\" is missing or negative");
        return;
    }
    struct pair_value kind = kind_of(in, event);
    bool is_device_work = kind.flags & TRAIT_LAUNCHED && !in->is_export;
    if (is_device_work && is_whole && begin == 0 && length == 0) {
        warn(in, event, "skipped device work whose times the profiler left at 0");
        return;
    }
    uint32_t thread = track_of(in, event, kind.flags).id;
    struct detail scratch;
    struct detail *detail = read_detail(in, event, &scratch);
    if (detail && kind.flags & (TRAIT_LAUNCHES | TRAIT_DEVICE))
        add_correlation(in, event, kind.flags, begin, detail);
    if (has(event, MEMBER_BIND_ID))
        add_bound_flow(in, event, thread, begin);
    if (has(event, MEMBER_LAYUP)) {
        scratch = detail ? *detail : (struct detail){0};
        detail = &scratch;
        kind.id = exported_kind(in, event, detail);
    }

    /* An annotation of a single kernel has the very same times, and must lie outside it. */
    if (is_whole)
        sink_nested_interval(in->sink, thread, kind.id, (struct range){begin, begin + length},
                             is_device_work, detail);
    else
        sink_named_begin(in->sink, thread, kind.id, boundary_of(in, event, begin, 0, true), detail);
}

static bool read_argument(const struct interpreter *in, const struct event *event, const char *name,
                          int64_t *value)
{
    return parse_integer(
        json_text(in->json, json_find(in->json, event->members[MEMBER_ARGS], name)), value);
}

/* PyTorch gives a device's totals with each allocation. The host is its device -1. */
static void add_memory_samples(struct interpreter *in, const struct event *event, int64_t time)
{
    static const char *const totals[][2] = {{"Total Allocated", "allocated"},
                                            {"Total Reserved", "reserved"}};
    int64_t device, bytes;
    if (!read_argument(in, event, "Device Id", &device) || device < 0)
        return;
    for (size_t i = 0; i < COUNT_OF(totals) && read_argument(in, event, totals[i][0], &bytes);
         i++) {
        uint32_t process = track_of(in, event, 0).parent;
        buffer_clear(&in->first_text);
        buffer_printf(&in->first_text, "GPU %" PRId64 " %s (bytes)", device, totals[i][1]);
        sink_sample(in->sink, sink_counter(in->sink, process, NO_ID, buffer_text(&in->first_text)),
                    time, (double)bytes);
    }
}

/* An instant that is about more than its thread says so in an attribute. */
static void add_instant(struct interpreter *in, const struct event *event, int64_t time)
{
    uint32_t thread = track_of(in, event, 0).id;
    uint32_t kind = kind_of(in, event).id;
    struct detail detail = {0};
    read_detail(in, event, &detail);
    if (has(event, MEMBER_LAYUP))
        kind = exported_kind(in, event, &detail);
    if (!in->is_export && text_is(text_in(in, event, MEMBER_NAME), "[memory]"))
        add_memory_samples(in, event, time);

    struct text scope = text_in(in, event, MEMBER_SCOPE);
    if (text_is(scope, "g") || text_is(scope, "p")) {
        struct buffer *members = &in->first_text;
        buffer_clear(members);
        attributes_add_text(members, TEXT("scope"),
                            text_is(scope, "g") ? TEXT("global") : TEXT("process"));
        if (detail.attributes.size)
            buffer_printf(members, ",%.*s", TEXT_ARGS(detail.attributes));
        detail.attributes = buffer_text(members);
    }
    sink_instant(in->sink, thread, kind, time, &detail);
}

/* "NAME[ID] SERIES", without the parts that add nothing. */
static struct text counter_name(struct interpreter *in, const struct event *event,
                                struct text series)
{
    struct buffer *full = &in->first_text;
    struct text name = text_in(in, event, MEMBER_NAME);
    buffer_clear(full);
    json_unescape(name, full);
    if (has(event, MEMBER_ID))
        buffer_printf(full, "[%.*s]", TEXT_ARGS(text_in(in, event, MEMBER_ID)));
    if (!full->size || !(text_is(series, "value") || text_equal(series, name))) {
        buffer_add_byte(full, ' ');
        json_unescape(series, full);
    }
    return text_trim(buffer_text(full));
}

static void add_samples(struct interpreter *in, const struct event *event, int64_t time)
{
    uint32_t process = track_of(in, event, 0).parent;
    struct json members;
    struct span series;
    struct span number;
    size_t count = 0;
    for (bool more = json_enter(in->json, event->members[MEMBER_ARGS], &members);
         more && json_member(&members, &series, &number) == JSON_MEMBER;) {
        double value;
        if (!parse_real(json_text(in->json, number), &value))
            continue;
        struct text name = counter_name(in, event, json_text(in->json, series));
        sink_sample(in->sink, sink_counter(in->sink, process, NO_ID, name), time, value);
        count++;
    }
    if (!count)
        warn(in, event, "skipped a counter event that has no number in its \"args\"");
}

/* ---- By phase ---- */

static void interpret_timed(struct interpreter *in, const struct event *event, char phase,
                            int64_t time)
{
    struct detail scratch;
    switch (phase) {
    case 'E':
        sink_named_end(in->sink, track_of(in, event, 0).id, boundary_of(in, event, time, 0, false),
                       read_detail(in, event, &scratch));
        break;
    case 's':
        add_flow_point(in, event, time, END_CHAIN_START);
        break;
    case 't':
        add_flow_point(in, event, time, END_CHAIN_STEP);
        break;
    case 'f':
        add_flow_point(in, event, time, END_CHAIN_FINISH);
        break;
    case 'C':
        add_samples(in, event, time);
        break;
    default:
        add_instant(in, event, time);
    }
}

enum phase_group { PHASE_UNKNOWN, PHASE_INTERVAL, PHASE_TIMED, PHASE_ORDERED, PHASE_UNUSED };

static inline enum phase_group group_of(char phase)
{
    static const unsigned char groups[256] = {
        ['X'] = PHASE_INTERVAL, ['B'] = PHASE_INTERVAL, ['E'] = PHASE_TIMED,
        ['i'] = PHASE_TIMED,    ['I'] = PHASE_TIMED,    ['R'] = PHASE_TIMED,
        ['n'] = PHASE_TIMED,    ['T'] = PHASE_TIMED,    ['p'] = PHASE_TIMED,
        ['s'] = PHASE_TIMED,    ['t'] = PHASE_TIMED,    ['f'] = PHASE_TIMED,
        ['C'] = PHASE_TIMED,    ['M'] = PHASE_ORDERED,  ['b'] = PHASE_ORDERED,
        ['e'] = PHASE_ORDERED,  ['S'] = PHASE_ORDERED,  ['F'] = PHASE_ORDERED,
        ['P'] = PHASE_UNUSED,   ['N'] = PHASE_UNUSED,   ['O'] = PHASE_UNUSED,
        ['D'] = PHASE_UNUSED,   ['v'] = PHASE_UNUSED,   ['V'] = PHASE_UNUSED,
        ['c'] = PHASE_UNUSED,   ['('] = PHASE_UNUSED,   [')'] = PHASE_UNUSED,
        ['='] = PHASE_UNUSED,
    };
    return groups[(unsigned char)phase];
}

void interpret_freely(struct interpreter *interpreter, const struct event *events, size_t count)
{
    for (const struct event *event = events; count--; event++) {
        char phase = event_phase(interpreter->json, event);
        enum phase_group group = group_of(phase);
        int64_t time;
        if (group == PHASE_INTERVAL && read_time(interpreter, event, &time))
            add_interval(interpreter, event, time, phase == 'X');
        else if (group == PHASE_TIMED && read_time(interpreter, event, &time))
            interpret_timed(interpreter, event, phase, time);
        else if (group == PHASE_UNKNOWN)
            warn(interpreter, event, "skipped an event whose \"ph\" is unknown");
        else if (group == PHASE_UNUSED &&
                 parse_microseconds(text_in(interpreter, event, MEMBER_TS), &time))
            sink_note_time(interpreter->sink, time);
    }
}

static void add_metadata(struct interpreter *in, const struct event *event)
{
    struct json members;
    struct span key;
    struct span value;
    struct buffer scratch = {0};
    for (bool more = json_enter(in->json, event->members[MEMBER_ARGS], &members);
         more && json_member(&members, &key, &value) == JSON_MEMBER;)
        track_table_describe(in->track_table, id_text(pid_of(in, event), &in->first_text),
                             id_text(tid_of(in, event), &in->second_text),
                             (struct metadata){text_in(in, event, MEMBER_NAME),
                                               json_text(in->json, key),
                                               interpret_string(in, value, &scratch)});
    buffer_free(&scratch);
}

static void add_async(struct interpreter *in, struct async_table *asyncs, const struct event *event,
                      bool begins)
{
    int64_t time;
    uint64_t chain;
    if (!read_time(in, event, &time) ||
        !read_chain(in, event, text_in(in, event, MEMBER_CAT), &chain))
        return;
    struct boundary boundary = boundary_of(in, event, time, chain, begins);
    struct async_mark mark = {chain, boundary.name, track_of(in, event, 0).parent};
    if (begins)
        async_begin(asyncs, mark);
    else
        async_end(asyncs, &mark);

    uint32_t lanes = sink_lanes(in->sink, mark.process, TEXT("async"));
    struct detail scratch;
    const struct detail *detail = read_detail(in, event, &scratch);
    if (begins)
        sink_named_begin(in->sink, lanes, kind_of(in, event).id, boundary, detail);
    else
        sink_named_end(in->sink, lanes, boundary, detail);
}

void interpret_in_order(struct interpreter *interpreter, struct async_table *asyncs,
                        const struct event *events, size_t count)
{
    for (const struct event *event = events; count--; event++) {
        char phase = event_phase(interpreter->json, event);
        if (phase == 'M')
            add_metadata(interpreter, event);
        else if (group_of(phase) == PHASE_ORDERED)
            add_async(interpreter, asyncs, event, phase == 'b' || phase == 'S');
    }
}

void interpreter_free(struct interpreter *interpreter)
{
    pair_cache_free(&interpreter->tracks);
    pair_cache_free(&interpreter->kinds);
    buffer_free(&interpreter->first_text);
    buffer_free(&interpreter->second_text);
}
