/* The kernel's events come in bundles, a cpu at a time. They are sorted by time, and then mean what
 * they do in scheduler text. */
#include "formats/sched/machine.h"
#include "reader.h"

#include <inttypes.h>

enum { BUNDLE_CPU = 1, BUNDLE_EVENT, BUNDLE_HAS_LOSS, BUNDLE_COLUMNS, BUNDLE_CLOCK };
enum { BUNDLE_OWN_TIME = 6, BUNDLE_BOOT_TIME };
enum { KERNEL_TIME = 1, KERNEL_PID, KERNEL_FLAGS = 5 };
enum { IN_INTERRUPT = 0x08 | 0x10 | 0x40 }; /* hard, soft or not maskable */
enum { RUNNING = -1 };                      /* as a pid: whichever the cpu is known to run */

enum kernel_type {
    KERNEL_PRINT = 3,
    KERNEL_SWITCH = 4,
    KERNEL_WAKEUP = 17,
    KERNEL_WAKING = 20,
    KERNEL_WAKEUP_NEW = 114,
    KERNEL_LOSS = INT32_MAX, /* layup's own, before the first event after a loss */
};

/* These go to the scheduler's reader as text. A key that ends in a colon is that of a text. */
static const struct described_type {
    uint32_t type;
    const char *name, *keys[5];
} described_types[] = {
    {11, "cpu_frequency", {"state", "cpu_id"}},
    {13, "cpu_idle", {"state", "cpu_id"}},
    {237, "sched_process_exec", {"filename:", "pid", "old_pid"}},
    {238, "sched_process_exit", {"comm:", "pid"}},
    {239, "sched_process_fork", {"comm:", "pid", "child_comm:", "child_pid"}},
    {491, "sched_migrate_task", {"comm:", "pid", "prio", "orig_cpu", "dest_cpu"}},
};

/* In the sorter, a text follows it: the next thread's name, a marker, or a description. */
struct kernel_event {
    uint32_t type, flags;
    int32_t cpu, pid;          /* where it happened */
    int32_t subject, priority; /* the thread that is woken, or switched to */
    uint64_t end_state;
    int64_t target; /* a wakeup's cpu */
};

struct bundle {
    struct reader *reader;
    int32_t cpu;
    uint32_t clock;
    uint64_t offset;
    uint64_t earliest; /* of its timestamps so far */
};

void kernel_read_system(struct reader *reader, struct text system)
{
    enum { UTSNAME = 1, RELEASE = 3 };
    struct text release = protobuf_find(protobuf_find(system, UTSNAME).bytes, RELEASE).bytes;
    int64_t major, minor;
    if (parse_integer(text_split(&release, '.'), &major) &&
        parse_integer(text_split(&release, '.'), &minor))
        reader->has_old_kernel = major < 4 || (major == 4 && minor < 14);
}

/* An event of type 0 only says how long the trace is. */
static void keep_event(struct bundle *bundle, uint64_t timestamp, struct kernel_event event,
                       struct text text, const struct described_type *described)
{
    struct reader *reader = bundle->reader;
    struct timed_line line = {.number = reader->kernel_event_count++, .definition = described};
    if (reader->has_stopped ||
        !reader_time(reader, bundle->clock, timestamp + bundle->offset, &line.time) || !event.type)
        return;
    event.cpu = bundle->cpu;
    bundle->earliest = MIN(bundle->earliest, timestamp);
    buffer_clear(&reader->words);
    buffer_add(&reader->words, &event, sizeof event);
    buffer_add(&reader->words, text.data, MIN(text.size, NAME_LIMIT));
    line.text = buffer_text(&reader->words);
    struct error cause;
    if (!sorter_add(&reader->kernel_events, line, &cause)) {
        sink_stop_in_file(reader->sink, cause);
        reader->has_stopped = true;
    }
}

static struct text describe(const struct described_type *described, struct text content,
                            struct buffer *out)
{
    buffer_clear(out);
    for (uint32_t i = 0; i < COUNT_OF(described->keys) && described->keys[i]; i++) {
        struct protobuf field = protobuf_find(content, i + 1);
        struct text key = text_of(described->keys[i]);
        bool is_text = text_ends(key, ":");
        key.size -= is_text;
        buffer_printf(out, "%s%.*s=", i ? " " : "", TEXT_ARGS(key));
        if (is_text)
            buffer_add_text(out, field.bytes);
        else
            buffer_printf(out, "%" PRId64, (int64_t)field.value);
    }
    return buffer_text(out);
}

static struct text read_switch(struct text content, struct kernel_event *event)
{
    enum { PREVIOUS_PID = 2, PREVIOUS_STATE = 4, NEXT_NAME, NEXT_PID, NEXT_PRIORITY };
    struct text name = TEXT("");
    for (struct protobuf field = protobuf_of(content); protobuf_next(&field);) {
        if (field.number == PREVIOUS_PID)
            event->pid = (int32_t)field.value;
        else if (field.number == PREVIOUS_STATE)
            event->end_state = field.value;
        else if (field.number == NEXT_NAME)
            name = field.bytes;
        else if (field.number == NEXT_PID)
            event->subject = (int32_t)field.value;
        else if (field.number == NEXT_PRIORITY)
            event->priority = (int32_t)field.value;
    }
    return name;
}

static struct text read_wakeup(struct text content, struct kernel_event *event)
{
    enum { NAME = 1, PID, TARGET = 5 };
    event->subject = (int32_t)protobuf_find(content, PID).value;
    struct protobuf target = protobuf_find(content, TARGET);
    event->target = target.number ? (int32_t)target.value : NO_CPU;
    return protobuf_find(content, NAME).bytes;
}

static void read_event(struct bundle *bundle, struct text bytes)
{
    enum { PRINT_TEXT = 2 };
    struct kernel_event event = {0};
    uint64_t timestamp = 0;
    struct text content = TEXT(""), text = TEXT("");
    struct protobuf field = protobuf_of(bytes);
    while (protobuf_next(&field)) {
        if (field.number == KERNEL_TIME) {
            timestamp = field.value;
        } else if (field.number == KERNEL_PID) {
            event.pid = (int32_t)field.value;
        } else if (field.number == KERNEL_FLAGS) {
            event.flags = (uint32_t)field.value;
        } else if (field.type == WIRE_SIZED) {
            event.type = field.number;
            content = field.bytes;
        }
    }
    if (field.rest.failed) {
        reader_warn(bundle->reader, "skipped a kernel event that cannot be read");
        return;
    }
    const struct described_type *described = NULL;
    for (size_t i = 0; i < COUNT_OF(described_types); i++)
        described = described_types[i].type == event.type ? &described_types[i] : described;
    if (described)
        text = describe(described, content, &bundle->reader->attributes);
    else if (event.type == KERNEL_SWITCH)
        text = read_switch(content, &event);
    else if (event.type == KERNEL_PRINT)
        text = protobuf_find(content, PRINT_TEXT).bytes;
    else if (event.type == KERNEL_WAKEUP || event.type == KERNEL_WAKING ||
             event.type == KERNEL_WAKEUP_NEW)
        text = read_wakeup(content, &event);
    else
        event.type = 0;

    if (!event.type)
        reader_warn(bundle->reader,
                    "left out a kernel event that is neither the scheduler's nor a mark");
    keep_event(bundle, timestamp, event, text, described);
}

/* ---- Switches and wakings as columns ---- */

/* The numbers of a repeated field. Start with `number`, and `fields` over the message. */
struct column {
    struct protobuf fields;
    uint32_t number;
    struct cursor values;
};

static bool column_next(struct column *column, uint64_t *value)
{
    while (column->values.at == column->values.end) {
        if (!protobuf_next(&column->fields))
            return false;
        if (column->fields.number == column->number)
            column->values = cursor_over(column->fields.bytes, LITTLE_END_FIRST);
    }
    *value = protobuf_varint(&column->values);
    return !column->values.failed;
}

static void read_columns(struct bundle *bundle, struct text message)
{
    enum { TIMES = 1, END_STATES, PIDS, PRIORITIES, NAME, NAME_PLACES, WAKING_TIMES, WAKING_PIDS };
    enum { WAKING_TARGETS = 9, WAKING_NAME_PLACES = 11, WAKING_FLAGS };
    struct column columns[WAKING_FLAGS + 1];
    for (uint32_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = (struct column){protobuf_of(message), i, cursor_over(TEXT(""), 0)};
    ARRAY(struct text) names = {0};
    for (struct protobuf field = protobuf_of(message); protobuf_next(&field);)
        if (field.number == NAME)
            ARRAY_PUSH(&names, field.bytes);

    for (uint64_t time = 0, step; column_next(&columns[TIMES], &step);) {
        uint64_t end_state = 0, pid = 0, priority = 0, place = UINT64_MAX;
        time += step;
        column_next(&columns[END_STATES], &end_state);
        column_next(&columns[PRIORITIES], &priority);
        column_next(&columns[NAME_PLACES], &place);
        if (column_next(&columns[PIDS], &pid) && place < names.count)
            keep_event(bundle, time,
                       (struct kernel_event){KERNEL_SWITCH, .pid = RUNNING, .subject = (int32_t)pid,
                                             .priority = (int32_t)priority, .end_state = end_state},
                       names.items[place], NULL);
        else
            reader_warn(bundle->reader, "skipped a kernel event that cannot be read");
    }
    for (uint64_t time = 0, step; column_next(&columns[WAKING_TIMES], &step);) {
        uint64_t pid = 0, flags = 0, target = UINT64_MAX, place = UINT64_MAX;
        time += step;
        column_next(&columns[WAKING_FLAGS], &flags);
        column_next(&columns[WAKING_TARGETS], &target);
        column_next(&columns[WAKING_NAME_PLACES], &place);
        if (column_next(&columns[WAKING_PIDS], &pid))
            keep_event(bundle, time,
                       (struct kernel_event){KERNEL_WAKING, (uint32_t)flags, .pid = RUNNING,
                                             .subject = (int32_t)pid, .target = (int32_t)target},
                       place < names.count ? names.items[place] : TEXT(""), NULL);
        else
            reader_warn(bundle->reader, "skipped a kernel event that cannot be read");
    }
    free(names.items);
}

void kernel_read_bundle(struct reader *reader, struct text bytes)
{
    enum { RAW_CLOCK = 4 };
    uint64_t about[BUNDLE_BOOT_TIME + 1] = {0};
    struct protobuf field = protobuf_of(bytes);
    while (protobuf_next(&field))
        if (field.number < COUNT_OF(about))
            about[field.number] = field.value;
    if (field.rest.failed || about[BUNDLE_CPU] >= CPU_LIMIT) {
        reader_warn(reader, "skipped a packet that cannot be read");
        return;
    }
    if (about[BUNDLE_HAS_LOSS])
        reader_warn(reader, "the kernel lost events; record with a larger buffer");
    bool is_raw = about[BUNDLE_CLOCK] == RAW_CLOCK && !about[BUNDLE_BOOT_TIME];
    struct bundle bundle = {
        reader, (int32_t)about[BUNDLE_CPU], is_raw ? CLOCK_ID_RAW : CLOCK_ID_BOOT,
        about[BUNDLE_CLOCK] ? about[BUNDLE_BOOT_TIME] - about[BUNDLE_OWN_TIME] : 0, UINT64_MAX};
    for (field = protobuf_of(bytes); protobuf_next(&field);) {
        if (field.number == BUNDLE_EVENT)
            read_event(&bundle, field.bytes);
        else if (field.number == BUNDLE_COLUMNS)
            read_columns(&bundle, field.bytes);
    }
    if (about[BUNDLE_HAS_LOSS] && bundle.earliest != UINT64_MAX)
        keep_event(&bundle, bundle.earliest - (bundle.earliest > 0),
                   (struct kernel_event){.type = KERNEL_LOSS}, TEXT(""), NULL);
}

/* ---- In order of time ---- */

struct follower {
    struct reader *reader;
    struct machine machine;
};

/* The state is a set of bits, which changed in Linux 4.14. The one after them means preempted. */
static struct text word_state(const struct reader *reader, uint64_t state, struct buffer *out)
{
    const char *letters = reader->has_old_kernel ? "SDTtXZxKWPN" : "SDTtXZPI";
    size_t count = strlen(letters);
    buffer_clear(out);
    for (size_t i = 0; i < count; i++) {
        if (state >> i & 1) {
            buffer_add_string(out, out->size ? "|" : "");
            buffer_add_byte(out, letters[i]);
        }
    }
    return out->size ? buffer_text(out) : state ? TEXT("R+") : TEXT("R");
}

static bool follow_event(void *context, const struct timed_line *line)
{
    struct follower *follower = context;
    struct reader *reader = follower->reader;
    struct machine *machine = &follower->machine;
    const struct described_type *described = line->definition;
    struct kernel_event event;
    memcpy(&event, line->text.data, sizeof event);
    struct text text = text_after(line->text, sizeof event);
    int64_t pid = event.pid == RUNNING ? machine_running(machine, event.cpu) : event.pid;

    queues_see(&machine->queues, event.cpu, pid, line->time);
    if (event.type == KERNEL_LOSS) {
        queues_forget(&machine->queues, NO_CPU);
    } else if (described) {
        struct sched_line said = {pid, event.cpu, .event = text_of(described->name),
                                  .payload = text};
        machine_follow(machine, &said, line->time);
    } else if (event.type == KERNEL_SWITCH) {
        struct sched_switch change = {.previous.pid = pid,
                                      .next = {text, event.subject, event.priority},
                                      .previous_state =
                                          word_state(reader, event.end_state, &reader->words)};
        machine_switch(machine, event.cpu, &change, line->time);
    } else if (event.type == KERNEL_PRINT) {
        follow_marker(reader, pid, text, line->time);
    } else if (event.subject != pid) {
        struct sched_wakeup wakeup = {
            {text, .pid = event.subject}, event.target, event.type == KERNEL_WAKING};
        machine_wake(machine, event.flags & IN_INTERRUPT ? -1 : pid, &wakeup, line->time);
    }
    return !sink_stopped(reader->sink);
}

bool kernel_finish(struct reader *reader, struct error *err)
{
    struct follower follower = {reader, {.sink = reader->sink, .is_embedded = true}};
    bool ok = sink_stopped(reader->sink) ||
              sorter_drain(&reader->kernel_events, follow_event, &follower, err);
    if (follower.machine.has_switched)
        sink_name_process(reader->sink, sink_process(reader->sink, TEXT("scheduler")),
                          TEXT("scheduler"));
    machine_write_open(&follower.machine, reader->last_time);
    machine_free(&follower.machine);
    return ok;
}
