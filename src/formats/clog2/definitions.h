/* What the numbers in a CLOG2 file's events mean. Definitions may follow their use, so all of them
 * are added before anything is looked up. */
#ifndef LAYUP_FORMATS_CLOG2_DEFINITIONS_H
#define LAYUP_FORMATS_CLOG2_DEFINITIONS_H
#include "formats/mpe/common.h"
#include "formats/mpe/packed.h"
#include "records.h"

enum { CLOG2_NAME_SIZE = 32 };
enum clog2_role { CLOG2_BEGIN, CLOG2_END, CLOG2_INSTANT, CLOG2_ROLE_COUNT };

struct clog2_state {
    char name[CLOG2_NAME_SIZE + 1];
    bool is_named; /* by the file */
    bool is_mpi;
    uint32_t colour;
    uint32_t kind; /* NO_ID until an event uses it */
    struct packing cargo;
};

struct clog2_meaning {
    const struct clog2_state *state; /* lasts until the next lookup; NULL if there is none */
    uint32_t type;                   /* the same for a state's begin and end */
    enum clog2_role role;
};

/* Start with the sink set, and the rest zeroed. */
struct clog2_definitions {
    struct sink *sink;
    ARRAY(struct clog2_state) states;
    struct map events;      /* a state's index * CLOG2_ROLE_COUNT + a role, by event number */
    struct map world_ranks; /* by communicator and rank in it */
    struct packings packings;
};

/* Takes what a record defines, if anything. */
void clog2_define(struct clog2_definitions *definitions, struct clog2_record *record);

/* A number that has no definition is read by MPE's way of numbering, with a warning. */
struct clog2_meaning clog2_meaning_of(struct clog2_definitions *definitions, int32_t event,
                                      uint64_t offset);

/* NO_RANK if the file does not say. */
int32_t clog2_world_rank(const struct clog2_definitions *definitions, int32_t communicator,
                         int32_t rank);

void clog2_definitions_free(struct clog2_definitions *definitions);
#endif
