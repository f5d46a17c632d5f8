/* Turns the events of a CLOG2 file into intervals, instants and the ends of arrows. */
#ifndef LAYUP_FORMATS_CLOG2_EVENTS_H
#define LAYUP_FORMATS_CLOG2_EVENTS_H
#include "definitions.h"
#include "formats/mpe/calls.h"

/* Start with `definitions` and the sink of `calls` set, and the rest zeroed. */
struct clog2_events {
    struct clog2_definitions *definitions;
    struct calls calls;
    struct map threads;
    struct map mpi_calls; /* by thread, the type of the MPI call that began last */
    struct buffer attributes;
    bool has_named_interval;
};

/* Takes the records in the file's order, and passes over those that are no events. */
void clog2_events_add(struct clog2_events *events, struct clog2_record *record);

/* Passes on the states that never ended, and frees what it holds. */
void clog2_events_finish(struct clog2_events *events);
#endif
