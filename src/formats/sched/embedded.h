/* Scheduler text that another format's file holds. Its threads form a process of their own. One
 * thread at a time may call these, and passes its own sink. */
#ifndef LAYUP_FORMATS_SCHED_EMBEDDED_H
#define LAYUP_FORMATS_SCHED_EMBEDDED_H
#include "layup/trace/sink.h"

struct embedded_sched;

/* Reads whole lines. The first call makes `*embedded`, which starts as NULL. */
void embedded_sched_read(struct embedded_sched **embedded, struct sink *sink, struct text lines);
/* Writes what still runs. Both accept NULL. */
void embedded_sched_conclude(struct embedded_sched *embedded, struct sink *sink);
void embedded_sched_free(struct embedded_sched *embedded);
#endif
