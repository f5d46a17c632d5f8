#include "common.h"

bool is_mpi_call(struct text name)
{
    return text_starts(name, "MPI_") || text_starts(name, "PMPI_");
}

bool is_old_mpi_call(struct text name)
{
    static const char *const calls[] = {
        "ALLGATHER", "ALLGATHERV",     "ALLREDUCE",
        "ALLTOALL",  "ALLTOALLV",      "BARRIER",
        "BCAST",     "BSEND",          "GATHER",
        "GATHERV",   "IBSEND",         "IPROBE",
        "IRECV",     "IRSEND",         "ISEND",
        "ISSEND",    "PROBE",          "RECV",
        "REDUCE",    "REDUCE_SCATTER", "RSEND",
        "SCAN",      "SCATTER",        "SCATTERV",
        "SEND",      "SENDRECV",       "SENDRECV_REPLACE",
        "SSEND",     "START",          "STARTALL",
        "TEST",      "TESTALL",        "TESTANY",
        "TESTSOME",  "WAIT",           "WAITALL",
        "WAITANY",   "WAITSOME",
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (text_is(name, calls[i]))
            return true;
    return false;
}

uint32_t mpe_kind(struct sink *sink, struct text name, uint32_t colour, bool is_mpi)
{
    if (colour != NO_COLOUR)
        sink_colour_state(sink, sink_state(sink, name), colour);
    return sink_named_kind(sink, name, is_mpi ? TEXT("MPI") : TEXT(""), NO_CPU);
}

uint32_t mpe_thread(struct sink *sink, struct map *known, int32_t rank, int32_t thread)
{
    uint32_t id = map_get(known, pair_key(rank, thread));
    if (id != NO_ID)
        return id;
    id = sink_numbered_thread(sink, sink_rank_process(sink, rank), thread);
    map_put(known, pair_key(rank, thread), id);
    return id;
}

bool mpe_take_time(struct sink *sink, struct cursor *fields, uint64_t offset, int64_t *time)
{
    if (seconds_to_ns(cursor_f64(fields), time))
        return true;
    sink_warn(sink, AT_BYTE, offset, "skipped a record with an impossible time");
    return false;
}

void mpe_warn_of_damage(struct sink *sink, uint64_t offset)
{
    sink_warn(sink, AT_BYTE, offset, "cut short or damaged; later records are left out");
}
