/* Follows which thread runs on which cpu, and writes what the events mean. Memory grows with the
 * threads and cpus only. */
#ifndef LAYUP_FORMATS_SCHED_MACHINE_H
#define LAYUP_FORMATS_SCHED_MACHINE_H
#include "line.h"

#include "layup/base/buffer.h"
#include "layup/trace/sink.h"

/* Start with {.sink = sink}. */
struct machine {
    struct sink *sink;
    uint64_t line_number; /* for warnings */
    bool is_embedded;     /* in a file that may have a process 0 of its own */
    bool has_switched;
    struct map task_places, cpu_places;
    ARRAY(struct task) tasks;
    ARRAY(struct cpu) cpus;
    struct buffer scratch;
};

void machine_follow(struct machine *machine, const struct sched_line *line, int64_t time);

/* Writes what still runs as lasting to `time`. More events may follow. */
void machine_write_open(struct machine *machine, int64_t time);
void machine_free(struct machine *machine);
#endif
