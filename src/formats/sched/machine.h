/* Follows which thread runs on which cpu, and writes what the events mean. Memory grows with the
 * threads and cpus only. */
#ifndef LAYUP_FORMATS_SCHED_MACHINE_H
#define LAYUP_FORMATS_SCHED_MACHINE_H
#include "queues.h"

#include "layup/base/buffer.h"
#include "layup/trace/sink.h"

/* Start with {.sink = sink}. */
struct machine {
    struct sink *sink;
    uint64_t line_number; /* for warnings; 0 in a file without lines */
    bool is_embedded;     /* in a file that may have a process 0 of its own */
    bool has_switched;
    struct map task_places, cpu_places;
    ARRAY(struct task) tasks;
    ARRAY(struct cpu) cpus;
    struct queues queues;
    struct buffer scratch;
};

void machine_follow(struct machine *machine, const struct sched_line *line, int64_t time);

/* The two main events, for a format that has their fields apart. A pid is -1 where it is unknown,
 * and so is the waker in an interrupt. Such a format calls queues_see() first. */
void machine_switch(struct machine *machine, int32_t cpu, const struct sched_switch *change,
                    int64_t time);
void machine_wake(struct machine *machine, int64_t waker_pid, const struct sched_wakeup *wakeup,
                  int64_t time);
int64_t machine_running(struct machine *machine, int32_t cpu); /* a pid */

/* Writes what still runs as lasting to `time`. More events may follow. */
void machine_write_open(struct machine *machine, int64_t time);
void machine_free(struct machine *machine);
#endif
