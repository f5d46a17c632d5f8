#include "threads.h"

#include <inttypes.h>

enum { RECORD_STATE = 1, RECORD_EVENTS, RECORD_MESSAGE, RECORD_COLLECTIVE };
enum { CPU, APPLICATION, TASK, THREAD, WHO_COUNT, TIME = WHO_COUNT };
enum { SEARCH_LIMIT = 256 }; /* how far out an end looks for its begin */

static const char malformed[] = "skipped a line that is not a whole record";
static const char stranger[] = "skipped a record of a task that the header lacks";
static const char too_late[] = "skipped a record that lies more than 127 years from zero";

struct open_event {
    int64_t type, value, begin;
    int32_t cpu;
    enum event_use use;
    bool is_old_collective; /* others nest in it, and its own value may end it */
};

struct call_detail {
    int64_t time; /* at which its call began, or -1 */
    struct detail detail;
};

struct paraver_counter {
    uint32_t id;
    int64_t time; /* at which its last count ends, or -1 */
};

struct paraver_thread {
    uint32_t id, process, rank;
    int32_t cpu;
    int64_t application, cpus_before;
    ARRAY(struct open_event) open;
    size_t open_mpi_calls;

    /* Its latest state is held back, since the events of the same moment may follow it. */
    struct {
        struct range time;
        int64_t number;
        int32_t cpu;
        bool is_held, repeats_call;
    } state;
    struct call_detail latest, outer; /* the second is of an old collective that holds another */
    int64_t readings[2];              /* the times of its last two readings of counters, or -1 */
};

/* ---- Threads and kinds ---- */

__attribute__((noinline)) static struct paraver_thread
describe_thread(struct paraver *trace, uint32_t rank, const int64_t *who)
{
    const struct paraver_header *header = &trace->header;
    const struct paraver_task *task = &header->tasks.items[rank];
    struct sink *sink = trace->out->sink;
    uint32_t process = sink_rank_process(sink, rank);
    size_t node = (size_t)task->node - 1;
    buffer_clear(&trace->name);
    buffer_printf(&trace->name, "%" PRId64, task->node);
    if (task->node)
        sink_set_node(sink, process,
                      node < header->hosts.count ? text_of(header->hosts.items[node])
                                                 : buffer_text(&trace->name));
    uint32_t id = sink_numbered_thread(sink, process, who[THREAD] - 1);
    size_t row = (size_t)(task->first_thread + who[THREAD] - 1);
    if (who[THREAD] <= task->thread_count && row < header->thread_names.count)
        sink_name_thread(sink, id, text_of(header->thread_names.items[row]));

    /* Where the trace has events for the real cpus, the records' numbers are made up. */
    bool has_cpus = node < header->cpus_before.count && !pcf_type(&trace->pcf, TYPE_CPU).size;
    return (struct paraver_thread){id,
                                   process,
                                   rank,
                                   NO_CPU,
                                   who[APPLICATION],
                                   has_cpus ? header->cpus_before.items[node] : INT64_MAX,
                                   .latest.time = -1,
                                   .outer.time = -1,
                                   .readings = {-1, -1}};
}

static int32_t as_cpu(int64_t number)
{
    return number >= 0 && number < CPU_LIMIT ? (int32_t)number : NO_CPU;
}

/* It lasts until the next call. NULL if the header has no such task. */
static inline struct paraver_thread *thread_of(struct paraver *trace, const int64_t *who)
{
    enum { BITS = 21 }; /* each of the three is within THREAD_LIMIT */
    if ((uint64_t)(who[APPLICATION] | who[TASK] | who[THREAD]) >> BITS)
        return NULL;
    uint64_t key = (uint64_t)((who[APPLICATION] << BITS | who[TASK]) << BITS | who[THREAD]);
    uint32_t place = quick_map_get(&trace->thread_places, key);
    if (place >= trace->threads.count) {
        uint32_t rank = paraver_rank(&trace->header, who[APPLICATION], who[TASK]);
        if (rank == NO_ID || who[THREAD] == 0)
            return NULL;
        place = (uint32_t)trace->threads.count;
        ARRAY_PUSH(&trace->threads, describe_thread(trace, rank, who));
        map_put(&trace->thread_places.map, key, place);
    }
    return &trace->threads.items[place];
}

/* A state has the type 0. */
static uint32_t kind_of(struct paraver *trace, int64_t type, int64_t value, int32_t cpu)
{
    uint64_t key = ((uint64_t)type << 21 ^ (uint32_t)(cpu + 1)) * UINT64_C(0x9e3779b97f4a7c15) +
                   (uint64_t)value;
    uint32_t kind = quick_map_get(&trace->kinds, key);
    if (kind == NO_ID) {
        buffer_clear(&trace->name);
        const char *category = type ? extrae_name_event(&trace->pcf, type, value, &trace->name)
                                    : extrae_name_state(&trace->pcf, value, &trace->name);
        kind = sink_named_kind(trace->out->sink, buffer_text(&trace->name), text_of(category), cpu);
        map_put(&trace->kinds.map, key, kind);
    }
    return kind;
}

static bool take_time(struct paraver *trace, int64_t ticks, int64_t *time)
{
    if (ticks < 0 || __builtin_mul_overflow(ticks, trace->header.tick, time) || *time > TIME_LIMIT)
        return false;
    trace->latest = MAX(trace->latest, *time);
    return true;
}

/* ---- States ---- */

/* An MPI call is in the file twice, and only its events have its name. */
static void release_state(struct paraver *trace, struct paraver_thread *thread)
{
    int64_t number = thread->state.number;
    if (thread->state.is_held &&
        (!thread->state.repeats_call || number == STATE_RUNNING || number == STATE_IO))
        ARRAY_PUSH(&trace->out->intervals,
                   (struct found_interval){thread->state.time, thread->id,
                                           kind_of(trace, 0, number, thread->state.cpu), 0});
    thread->state.is_held = false;
}

static const char *follow_state(struct paraver *trace, struct paraver_thread *thread, int64_t begin,
                                const int64_t *fields, size_t count)
{
    int64_t end;
    if (count != 2)
        return malformed;
    if (!take_time(trace, fields[0], &end))
        return too_late;
    release_state(trace, thread);
    thread->state.time = (struct range){begin, end};
    thread->state.number = fields[1];
    thread->state.cpu = thread->cpu;
    thread->state.is_held = true;
    thread->state.repeats_call = thread->open_mpi_calls > 0;
    return NULL;
}

/* ---- Events ---- */

static void add_event_interval(struct paraver *trace, struct paraver_thread *thread, size_t place,
                               int64_t end)
{
    const struct open_event *event = &thread->open.items[place];
    struct found_interval interval = {{event->begin, end},
                                      thread->id,
                                      kind_of(trace, event->type, event->value, event->cpu),
                                      (uint32_t)place + 1};
    struct call_detail *about =
        event->begin == thread->latest.time ? &thread->latest : &thread->outer;
    if (event->begin == about->time && (event->use == USE_MPI || event->use == USE_CALL)) {
        ARRAY_PUSH(&trace->out->calls, (struct found_call){interval, about->detail});
        about->time = -1;
    } else {
        ARRAY_PUSH(&trace->out->intervals, interval);
    }
}

/* A trace that was cut out of another begins with ends. */
static void end_event(struct paraver *trace, struct paraver_thread *thread, int64_t type,
                      int64_t time)
{
    struct open_event *open = thread->open.items;
    size_t count = thread->open.count;
    for (size_t place = count; place-- > 0 && count - place <= SEARCH_LIMIT;) {
        if (open[place].type != type)
            continue;
        add_event_interval(trace, thread, place, time);
        if (open[place].use == USE_MPI && --thread->open_mpi_calls == 0 &&
            thread->state.time.from == time && thread->state.time.to > time)
            thread->state.repeats_call = false;
        if (place + 1 < count)
            memmove(open + place, open + place + 1, (count - place - 1) * sizeof *open);
        thread->open.count--;
        return;
    }
}

static void begin_event(struct paraver *trace, struct paraver_thread *thread,
                        struct open_event event)
{
    if (thread->open.count == DEPTH_LIMIT) {
        sink_stop_at_limit(trace->out->sink, DEPTH_LIMIT, "intervals open at once on a thread");
        return;
    }
    ARRAY_PUSH(&thread->open, event);
    if (event.use != USE_MPI)
        return;
    thread->open_mpi_calls++;
    thread->state.repeats_call |= thread->state.time.from == event.begin;
}

static void change_value(struct paraver *trace, struct paraver_thread *thread,
                         struct open_event event)
{
    size_t last = thread->open.count - 1;
    bool is_in_old = thread->open.count && thread->open.items[last].is_old_collective &&
                     thread->open.items[last].type == event.type;
    if (is_in_old && thread->open.items[last].value == event.value)
        event.value = 0;
    if (is_in_old && event.value)
        thread->outer =
            thread->latest.time == thread->open.items[last].begin ? thread->latest : thread->outer;
    else if (event.use != USE_FUNCTION || !event.value)
        end_event(trace, thread, event.type, event.begin);
    if (event.value)
        begin_event(trace, thread, event);
}

static void describe_call(struct paraver_thread *thread, int64_t time, enum event_use use,
                          int64_t value)
{
    struct detail *detail = &thread->latest.detail;
    if (thread->latest.time != time)
        thread->latest = (struct call_detail){.time = time};
    if (use == USE_BYTES && value >= 0) /* the larger of those sent and received */
        detail_set(detail, FIELD_BYTES, MAX(value, detail->fields[FIELD_BYTES]));
    else if (use == USE_ROOT && value)
        detail_set(detail, FIELD_ROOT, thread->rank);
    else if (use == USE_COMMUNICATOR) /* each application numbers its own */
        detail_set(detail, FIELD_COMMUNICATOR, value ^ (thread->application - 1) << 32);
}

static void move_to_cpu(struct paraver_thread *thread, int64_t time, int32_t cpu)
{
    thread->cpu = cpu;
    thread->cpus_before = INT64_MAX;
    if (thread->state.time.from == time)
        thread->state.cpu = cpu;
    for (size_t i = thread->open.count, tries = 0;
         i-- > 0 && thread->open.items[i].begin == time && tries++ < SEARCH_LIMIT;)
        thread->open.items[i].cpu = cpu;
}

static struct paraver_counter *counter_of(struct paraver *trace,
                                          const struct paraver_thread *thread, int64_t type)
{
    uint64_t key = hash_number((uint64_t)type, thread->id);
    uint32_t place = quick_map_get(&trace->counter_places, key);
    if (place >= trace->counters.count) {
        buffer_clear(&trace->name);
        extrae_name_counter(&trace->pcf, type, &trace->name);
        uint32_t id =
            sink_counter(trace->out->sink, thread->process, thread->id, buffer_text(&trace->name));
        place = (uint32_t)trace->counters.count;
        ARRAY_PUSH(&trace->counters, (struct paraver_counter){id, -1});
        map_put(&trace->counter_places.map, key, place);
    }
    return &trace->counters.items[place];
}

/* A count is about the time before it, but a counter's value holds from its sample on. A second
 * reading of one moment spans no time. */
static void add_rate(struct paraver *trace, struct paraver_thread *thread, int64_t type,
                     int64_t time, int64_t count)
{
    int64_t *readings = thread->readings;
    if (time > readings[1]) {
        readings[0] = readings[1];
        readings[1] = time;
    }
    struct paraver_counter *counter = counter_of(trace, thread, type);
    if (time != readings[1] || counter->time == time || readings[0] < 0 || count < 0)
        return;
    if (counter->time >= 0 && counter->time < readings[0]) /* another set was counted meanwhile */
        ARRAY_PUSH(&trace->out->samples, (struct found_sample){counter->id, counter->time, 0});
    counter->time = time;
    double rate = (double)count * NS_PER_SECOND / (double)(time - readings[0]);
    ARRAY_PUSH(&trace->out->samples, (struct found_sample){counter->id, readings[0], rate});
}

static void follow_event(struct paraver *trace, struct paraver_thread *thread, int64_t time,
                         int64_t type, int64_t value)
{
    uint32_t use = quick_map_get(&trace->uses, (uint64_t)type);
    if (use == NO_ID) {
        use = type ? extrae_use(&trace->pcf, type) : USE_NOTHING;
        if (trace->uses.map.count < STATE_LIMIT)
            map_put(&trace->uses.map, (uint64_t)type, use);
    }
    if (use >= USE_MPI && use <= USE_FUNCTION) {
        change_value(trace, thread,
                     (struct open_event){type, value, time, thread->cpu, use, false});
    } else if (use == USE_COUNT) {
        add_rate(trace, thread, type, time, value);
    } else if (use == USE_LEVEL) {
        uint32_t counter = counter_of(trace, thread, type)->id;
        ARRAY_PUSH(&trace->out->samples, (struct found_sample){counter, time, (double)value});
    } else if (use == USE_CPU) {
        move_to_cpu(thread, time, as_cpu(value));
    } else if (use != USE_NOTHING) {
        describe_call(thread, time, use, value);
    }
}

/* ---- Records ---- */

static const char *follow_message(struct paraver *trace, const struct paraver_thread *sender,
                                  int64_t sent, const int64_t *fields, size_t count)
{
    enum { RECEIVER = 1, ASKED = RECEIVER + WHO_COUNT, RECEIVED, BYTES, TAG, COUNT };
    if (count != COUNT)
        return malformed;
    struct found_message message = {
        .sender = sender->id, .sent = sent, .bytes = fields[BYTES], .tag = fields[TAG]};
    uint32_t rank = sender->rank;
    const struct paraver_thread *receiver = thread_of(trace, fields + RECEIVER);
    if (!receiver)
        return stranger;
    if (!take_time(trace, fields[ASKED], &message.asked) ||
        !take_time(trace, fields[RECEIVED], &message.received))
        return too_late;
    message.receiver = receiver->id;
    message.type =
        receiver->rank == rank && receiver->id != message.sender ? ARROW_FLOW : ARROW_MESSAGE;
    ARRAY_PUSH(&trace->out->messages, message);
    return NULL;
}

const char *paraver_follow(struct paraver *trace, const int64_t *fields, size_t count)
{
    enum { COMMON = 1 + WHO_COUNT + 1 };
    int64_t record = count ? fields[0] : 0, time;
    if (count < COMMON + 2 || record < RECORD_STATE || record > RECORD_COLLECTIVE)
        return malformed;
    const int64_t *who = fields + 1;
    struct paraver_thread *thread = thread_of(trace, who);
    if (!thread)
        return stranger;
    if (!take_time(trace, who[TIME], &time))
        return too_late;
    if (who[CPU] > thread->cpus_before)
        thread->cpu = as_cpu(who[CPU] - thread->cpus_before - 1);
    fields += COMMON;
    count -= COMMON;

    if (record == RECORD_STATE)
        return follow_state(trace, thread, time, fields, count);
    if (record == RECORD_MESSAGE)
        return follow_message(trace, thread, time, fields, count);
    if (record == RECORD_COLLECTIVE) { /* communicator, sent, received, ... */
        for (size_t i = 0; i < MIN(count, 3); i++)
            describe_call(thread, time, i ? USE_BYTES : USE_COMMUNICATOR, fields[i]);
        if (thread->open.count && thread->open.items[thread->open.count - 1].begin == time)
            thread->open.items[thread->open.count - 1].is_old_collective = true;
        return NULL;
    }
    if (count % 2)
        return malformed;
    for (size_t i = 0; i < count; i += 2)
        follow_event(trace, thread, time, fields[i], fields[i + 1]);
    return NULL;
}

/* A file that is cut within an MPI call may still have the state that gives its end. */
static void finish_thread(struct paraver *trace, struct paraver_thread *thread)
{
    struct sink *sink = trace->out->sink;
    for (size_t i = 0; i < thread->open.count; i++) {
        const struct open_event *event = &thread->open.items[i];
        uint32_t kind = kind_of(trace, event->type, event->value, event->cpu);
        if (event->use == USE_MPI && thread->state.is_held &&
            thread->state.time.from == event->begin)
            add_event_interval(trace, thread, i, thread->state.time.to);
        else if (event->use == USE_PHASE)
            sink_instant(sink, thread->id, kind, event->begin, NULL);
        else
            sink_begin(sink, thread->id, kind, event->begin, i, NULL);
    }
    release_state(trace, thread);
    free(thread->open.items);
}

void paraver_finish(struct paraver *trace)
{
    sink_note_time(trace->out->sink, trace->latest);
    for (size_t i = 0; i < trace->threads.count; i++)
        finish_thread(trace, &trace->threads.items[i]);
    for (size_t i = 0; i < trace->counters.count; i++)
        if (trace->counters.items[i].time >= 0)
            sink_sample(trace->out->sink, trace->counters.items[i].id,
                        trace->counters.items[i].time, 0);
    free(trace->threads.items);
    map_free(&trace->thread_places.map);
    map_free(&trace->uses.map);
    map_free(&trace->kinds.map);
    map_free(&trace->counter_places.map);
    free(trace->counters.items);
    buffer_free(&trace->name);
}
