/* What the readers of MPICH's and MPE's logs do alike. */
#ifndef LAYUP_FORMATS_MPE_COMMON_H
#define LAYUP_FORMATS_MPE_COMMON_H
#include "layup/base/cursor.h"
#include "layup/trace/sink.h"

bool is_mpi_call(struct text name);
/* The first CLOG calls MPI_Bcast "BCAST". Knows the calls that communicate or wait. */
bool is_old_mpi_call(struct text name);

/* A kind without a cpu, in the category "MPI" or in none. The colour may be NO_COLOUR. */
uint32_t mpe_kind(struct sink *sink, struct text name, uint32_t colour, bool is_mpi);

/* The sink's id for a thread of a world rank. `known` keeps the answers; the caller frees it. */
uint32_t mpe_thread(struct sink *sink, struct map *known, int32_t rank, int32_t thread);

static inline uint64_t pair_key(int32_t first, int32_t second)
{
    return (uint64_t)(uint32_t)first << 32 | (uint32_t)second;
}

/* Takes a time in seconds. If it is none, warns that the record at `offset` is skipped. */
bool mpe_take_time(struct sink *sink, struct cursor *fields, uint64_t offset, int64_t *time);

void mpe_warn_of_damage(struct sink *sink, uint64_t offset);
#endif
