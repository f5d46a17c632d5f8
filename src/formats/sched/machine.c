#include "machine.h"

#include "layup/trace/attributes.h"

#include <inttypes.h>

enum { IDLE_PID = 0 };
#define LEAVING_IDLE INT64_C(4294967295)

struct task {
    uint32_t thread;
    uint32_t state; /* its latest name, or NO_ID */
    bool is_running, is_woken;
    uint32_t waker; /* a thread; NO_ID for an interrupt */
    int64_t woken_at;
};

struct cpu {
    int64_t pid; /* -1 before its first switch */
    int64_t since, priority;
    uint32_t thread, kind;
    int32_t number;
    struct buffer delay; /* the attributes of the wait before this stay */
};

/* The whole machine is one process, so that its threads keep the kernel's numbers. */
static uint32_t process_of(const struct machine *machine)
{
    return sink_process(machine->sink, machine->is_embedded ? TEXT("scheduler") : TEXT("0"));
}

/* NULL for idle. It lasts until the next call. */
static struct task *find_task(struct machine *machine, int64_t pid)
{
    if (pid <= IDLE_PID)
        return NULL;
    uint32_t place = map_get(&machine->task_places, (uint64_t)pid);
    if (place != NO_ID)
        return &machine->tasks.items[place];
    struct task task = {.thread = sink_numbered_thread(machine->sink, process_of(machine), pid),
                        .state = NO_ID};
    place = (uint32_t)machine->tasks.count;
    ARRAY_PUSH(&machine->tasks, task);
    map_put(&machine->task_places, (uint64_t)pid, place);
    return &machine->tasks.items[place];
}

static struct cpu *find_cpu(struct machine *machine, int32_t number)
{
    uint32_t place = map_get(&machine->cpu_places, (uint64_t)number);
    if (place != NO_ID)
        return &machine->cpus.items[place];
    place = (uint32_t)machine->cpus.count;
    ARRAY_PUSH(&machine->cpus, (struct cpu){.pid = -1, .number = number});
    map_put(&machine->cpu_places, (uint64_t)number, place);
    return &machine->cpus.items[place];
}

static void write_stay(struct machine *machine, const struct cpu *cpu, int64_t time,
                       struct text end_state, bool is_last)
{
    if (cpu->pid <= IDLE_PID)
        return;
    buffer_clear(&machine->scratch);
    attributes_add_integer(&machine->scratch, TEXT("priority"), cpu->priority);
    if (end_state.size)
        attributes_add_text(&machine->scratch, TEXT("end state"), end_state);
    if (cpu->delay.size)
        buffer_printf(&machine->scratch, ",%.*s", TEXT_ARGS(buffer_text(&cpu->delay)));
    if (is_last)
        queues_add_listing(&machine->queues, cpu->number, &machine->scratch);
    sink_interval(machine->sink, cpu->thread, cpu->kind, (struct range){cpu->since, time},
                  &(struct detail){.attributes = buffer_text(&machine->scratch)});
}

static void add_wakeup_arrow(struct sink *sink, const struct task *task, int64_t time)
{
    struct arrow_end tail = {.type = ARROW_FLOW,
                             .thread = task->waker,
                             .kind = sink_named_kind(sink, TEXT("wakeup"), TEXT(""), NO_CPU),
                             .time = task->woken_at};
    struct arrow_end head = tail;
    head.thread = task->thread;
    head.time = time;
    sink_arrow(sink, &tail, &head);
}

static void begin_stay(struct machine *machine, struct cpu *cpu, const struct task_mention *next,
                       int64_t time)
{
    struct sink *sink = machine->sink;
    cpu->pid = next->pid;
    cpu->since = time;
    cpu->priority = next->priority;
    buffer_clear(&cpu->delay);
    queues_run(&machine->queues, next->pid, cpu->number, time, &cpu->delay);
    struct task *task = find_task(machine, next->pid);
    if (!task)
        return;
    uint32_t state = sink_state(sink, next->name);
    if (state != task->state)
        sink_name_thread(sink, task->thread, next->name);
    if (task->is_woken && task->waker != NO_ID)
        add_wakeup_arrow(sink, task, time);
    *task = (struct task){.thread = task->thread, .state = state, .is_running = true};
    cpu->thread = task->thread;
    cpu->kind = sink_kind(sink, (struct kind){.state = state, .cpu = cpu->number});
}

int64_t machine_running(struct machine *machine, int32_t cpu)
{
    return find_cpu(machine, cpu)->pid;
}

void machine_switch(struct machine *machine, int32_t cpu, const struct sched_switch *change,
                    int64_t time)
{
    struct cpu *own = find_cpu(machine, cpu);
    machine->has_switched = true;
    bool follows = own->pid == change->previous.pid;
    if (!follows && own->pid >= 0) {
        sink_warn(machine->sink, machine->line_number ? AT_LINE : AT_NOWHERE, machine->line_number,
                  "events were lost: a switch leaves a thread that the cpu was not known to run");
        queues_forget(&machine->queues, cpu);
        queues_leave(&machine->queues, &(struct task_mention){.pid = own->pid}, TEXT(""), cpu,
                     time);
    }
    queues_leave(&machine->queues, &change->previous, change->previous_state, cpu, time);
    write_stay(machine, own, time, follows ? change->previous_state : TEXT(""), false);
    struct task *leaving = find_task(machine, own->pid);
    if (leaving)
        leaving->is_running = false;
    begin_stay(machine, own, &change->next, time);
}

static void follow_switch(struct machine *machine, const struct sched_line *line, int64_t time)
{
    struct sched_switch change;
    if (sched_parse_switch(line->payload, &change) && line->cpu < CPU_LIMIT) {
        machine_switch(machine, (int32_t)line->cpu, &change, time);
    } else {
        sink_warn(machine->sink, AT_LINE, machine->line_number,
                  "skipped a sched_switch that cannot be read");
        queues_forget(&machine->queues, NO_CPU);
    }
}

/* sched_waking comes first and knows the waker best, so a sched_wakeup after it adds nothing. */
void machine_wake(struct machine *machine, int64_t waker_pid, const struct sched_wakeup *wakeup,
                  int64_t time)
{
    queues_wake(&machine->queues, wakeup, time);
    const struct task *running = find_task(machine, waker_pid);
    uint32_t waker = running ? running->thread : NO_ID;
    struct task *task = find_task(machine, wakeup->task.pid);
    if (!task || task->is_running || task->is_woken)
        return;
    task->is_woken = true;
    task->waker = waker;
    task->woken_at = time;
}

/* An interrupt is not the doing of the thread that it happened to hit. */
static void follow_wakeup(struct machine *machine, const struct sched_line *line, int64_t time)
{
    struct sched_wakeup wakeup = {.is_waking = text_is(line->event, "sched_waking")};
    if (!sched_number_of(line->payload, " target_cpu=", &wakeup.cpu) &&
        !sched_number_of(line->payload, " CPU:", &wakeup.cpu))
        wakeup.cpu = NO_CPU;
    if (sched_parse_subject(line->payload, &wakeup.task) && wakeup.task.pid != line->pid)
        machine_wake(machine, line->in_interrupt ? -1 : line->pid, &wakeup, time);
}

static void add_instant(struct machine *machine, int64_t pid, struct text name,
                        const struct sched_line *line, int64_t time)
{
    const struct task *task = find_task(machine, pid);
    if (!task)
        return;
    buffer_clear(&machine->scratch);
    attributes_add_text(&machine->scratch, line->event, line->payload);
    sink_instant(machine->sink, task->thread,
                 sink_named_kind(machine->sink, name, TEXT(""), NO_CPU), time,
                 &(struct detail){.attributes = buffer_text(&machine->scratch)});
}

static void follow_migration(struct machine *machine, const struct sched_line *line, int64_t time)
{
    struct task_mention task;
    int64_t from, to;
    if (!sched_parse_subject(line->payload, &task))
        return;
    add_instant(machine, task.pid, line->event, line, time);
    if (sched_number_of(line->payload, " orig_cpu=", &from) &&
        sched_number_of(line->payload, " dest_cpu=", &to))
        queues_move(&machine->queues, task.pid, from, to, time);
}

static void follow_process(struct machine *machine, const struct sched_line *line, int64_t time)
{
    add_instant(machine, line->pid, line->event, line, time);
}

static void add_sample(struct machine *machine, int64_t time, double value)
{
    uint32_t counter =
        sink_counter(machine->sink, process_of(machine), NO_ID, buffer_text(&machine->scratch));
    sink_sample(machine->sink, counter, time, value);
}

static void follow_power(struct machine *machine, const struct sched_line *line, int64_t time)
{
    int64_t state, cpu;
    if (!sched_number_of(line->payload, "state=", &state) ||
        !sched_number_of(line->payload, " cpu_id=", &cpu))
        return;
    bool is_idle = text_is(line->event, "cpu_idle");
    buffer_clear(&machine->scratch);
    buffer_printf(&machine->scratch, "cpu %" PRId64 " %s", cpu,
                  is_idle ? "idle state" : "frequency (kHz)");
    add_sample(machine, time, is_idle && state == LEAVING_IDLE ? -1 : (double)state);
}

/* "B|tgid|name" or "C|tgid|name|value". A marked section spans switches, so it cannot nest with
 * the stays on a cpu: its begin becomes an instant. */
static void follow_marker(struct machine *machine, const struct sched_line *line, int64_t time)
{
    struct text rest = line->payload;
    struct text phase = text_split(&rest, '|'), tgid = text_split(&rest, '|');
    struct text name = text_split(&rest, '|');
    double value;
    if (text_is(phase, "B") || text_is(phase, "I")) {
        add_instant(machine, line->pid, name, line, time);
    } else if (text_is(phase, "C") && parse_real(text_split(&rest, '|'), &value)) {
        buffer_clear(&machine->scratch);
        buffer_printf(&machine->scratch, "%.*s (pid %.*s)", TEXT_ARGS(name), TEXT_ARGS(tgid));
        add_sample(machine, time, value);
    }
}

void machine_follow(struct machine *machine, const struct sched_line *line, int64_t time)
{
    static const struct {
        const char *event;
        void (*follow)(struct machine *machine, const struct sched_line *line, int64_t time);
    } events[] = {
        {"sched_switch", follow_switch},
        {"sched_waking", follow_wakeup},
        {"sched_wakeup", follow_wakeup},
        {"sched_wakeup_new", follow_wakeup},
        {"cpu_idle", follow_power},
        {"cpu_frequency", follow_power},
        {"sched_migrate_task", follow_migration},
        {"sched_process_fork", follow_process},
        {"sched_process_exec", follow_process},
        {"sched_process_exit", follow_process},
        {"tracing_mark_write", follow_marker},
    };
    queues_see(&machine->queues, line->cpu, line->pid, time);
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (text_is(line->event, events[i].event)) {
            events[i].follow(machine, line, time);
            return;
        }
    }
}

void machine_write_open(struct machine *machine, int64_t time)
{
    queues_list(&machine->queues, time);
    for (size_t i = 0; i < machine->cpus.count; i++)
        write_stay(machine, &machine->cpus.items[i], time, TEXT(""), true);
}

void machine_free(struct machine *machine)
{
    for (size_t i = 0; i < machine->cpus.count; i++)
        buffer_free(&machine->cpus.items[i].delay);
    queues_free(&machine->queues);
    map_free(&machine->task_places);
    map_free(&machine->cpu_places);
    free(machine->tasks.items);
    free(machine->cpus.items);
    buffer_free(&machine->scratch);
}
