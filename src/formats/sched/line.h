/* One line of ftrace, trace-cmd or perf script. A task's name may hold anything, so nothing here
 * splits at blanks from the left. The results borrow from the line. */
#ifndef LAYUP_FORMATS_SCHED_LINE_H
#define LAYUP_FORMATS_SCHED_LINE_H
#include "layup/base/text.h"

struct sched_line {
    int64_t pid; /* of the running thread; -1 if unknown */
    int64_t cpu;
    bool in_interrupt;
    struct text time;
    struct text event; /* without perf's "sched:" */
    struct text payload;
};

struct task_mention {
    struct text name;
    int64_t pid, priority;
};

struct sched_switch {
    struct task_mention previous, next;
    struct text previous_state;
};

struct sched_wakeup {
    struct task_mention task;
    int64_t cpu;    /* negative if unknown */
    bool is_waking; /* sched_waking, which comes before a cpu is chosen and names the last one */
};

bool sched_parse_line(struct text text, struct sched_line *line);
bool sched_parse_switch(struct text payload, struct sched_switch *change);

/* The thread that a wakeup or a migration is about. */
bool sched_parse_subject(struct text payload, struct task_mention *task);

/* The number after the last `key`, such as " cpu_id=". */
bool sched_number_of(struct text payload, const char *key, int64_t *number);
#endif
