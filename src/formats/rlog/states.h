/* The state definitions and events that RLOG and IRLOG files have in common. Both are dumps of C
 * structures in their writer's byte order. */
#ifndef LAYUP_FORMATS_RLOG_STATES_H
#define LAYUP_FORMATS_RLOG_STATES_H
#include "formats/mpe/common.h"
#include "formats/mpe/section.h"
#include "layup/formats/format.h"

/* Definitions had a shorter name until February 2003. */
enum { RLOG_DEFINITION_SIZE = 72, RLOG_OLD_DEFINITION_SIZE = 64, RLOG_EVENT_SIZE = 32 };
enum { RLOG_HEAD_SIZE = 8 }; /* a type and a length, before each section or record */

struct rlog {
    struct sink *sink;
    struct section *file;
    ARRAY(struct rlog_state) states;
    struct map state_indexes; /* by the file's id */
    struct map threads;
    uint32_t arrow_colour, arrow_kind;
};

/* Finds the byte order in which the file opens with this type, and a length of at most 255. */
bool rlog_byte_order(struct text head, int32_t type, enum byte_order *order, uint32_t *length);

/* Runs `read` on a file that opens with that type. */
bool rlog_read_with(const struct reading *reading, int32_t first_type,
                    void (*read)(struct rlog *log), struct error *err);

bool rlog_is_definition(struct cursor fields); /* going by its colour */
void rlog_define(struct rlog *log, struct cursor fields);

/* These come after all definitions. */
void rlog_add_event(struct rlog *log, struct cursor fields, uint64_t offset);
/* An end on `rank` of a message, without its time, key and role. */
struct arrow_end rlog_arrow_end(struct rlog *log, int32_t rank, int32_t peer, int32_t tag);
#endif
