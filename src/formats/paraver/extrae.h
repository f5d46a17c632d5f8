/* An event only says that a type has a new value. What that means is a convention, and these are
 * Extrae's. */
#ifndef LAYUP_FORMATS_PARAVER_EXTRAE_H
#define LAYUP_FORMATS_PARAVER_EXTRAE_H
#include "pcf.h"

#include "layup/base/buffer.h"

enum { STATE_RUNNING = 1, STATE_IO = 12, TYPE_CPU = 40000033 };

enum event_use {
    USE_NOTHING,
    USE_MPI,      /* a value begins an interval, up to the type's next event */
    USE_CALL,     /* likewise, for another library's call */
    USE_PHASE,    /* likewise, as a guess; one that never ends is an instant */
    USE_FUNCTION, /* a value begins an interval, and 0 ends the type's innermost */
    USE_BYTES,    /* these three are about the call that begins with them */
    USE_ROOT,
    USE_COMMUNICATOR,
    USE_CPU,
    USE_LEVEL, /* a counter */
    USE_COUNT, /* a counter of what happened since the thread's previous reading */
};

enum event_use extrae_use(const struct pcf *pcf, int64_t type);

/* Each appends a name, and returns its category. */
const char *extrae_name_state(const struct pcf *pcf, int64_t state, struct buffer *name);
const char *extrae_name_event(const struct pcf *pcf, int64_t type, int64_t value,
                              struct buffer *name);

void extrae_name_counter(const struct pcf *pcf, int64_t type, struct buffer *name);
#endif
