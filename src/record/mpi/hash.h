/* Hashes that all ranks compute alike. */
#ifndef LAYUP_RECORD_MPI_HASH_H
#define LAYUP_RECORD_MPI_HASH_H
#include <stdint.h>

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 1;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

/* NULL leaves the hash as it is. */
static inline uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = mix(hash, (unsigned char)*text);
    return hash;
}
#endif
