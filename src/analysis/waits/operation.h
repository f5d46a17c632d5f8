/* What a collective does, whichever library names it. */
#ifndef LAYUP_ANALYSIS_WAITS_OPERATION_H
#define LAYUP_ANALYSIS_WAITS_OPERATION_H
#include "layup/trace/model.h"

enum operation {
    OPERATION_UNKNOWN,
    OPERATION_ALL_REDUCE,
    OPERATION_ALL_GATHER,
    OPERATION_REDUCE_SCATTER,
    OPERATION_ALL_TO_ALL,
    OPERATION_BARRIER,
    OPERATION_SEND_RECEIVE,
    OPERATION_BROADCAST, /* from here on, they have a root */
    OPERATION_REDUCE,
    OPERATION_GATHER,
    OPERATION_SCATTER,
};

/* From "MPI_Allreduce", "_allgather_base" or a kernel's name. */
enum operation operation_named(struct text name);
const char *operation_name(enum operation operation);

/* The size that nccl-tests would state, as a multiple of what one member gives or gets. */
double operation_size_factor(enum operation operation, double members);
/* busbw / algbw; 0 where that is not defined. */
double operation_bus_factor(enum operation operation, double members);

/* What PyTorch's profiler says of a collective. Texts borrow from the attributes. */
struct collective_facts {
    enum operation operation;
    struct text group, ranks;      /* of its process group; empty if not known */
    int64_t size, sequence, bytes; /* each -1 if not known. Bytes are what this member gives */
};

struct collective_facts collective_facts_of(struct text attributes);
#endif
