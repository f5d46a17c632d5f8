/* Store files among the inputs, which are joined instead of read. */
#ifndef LAYUP_IMPORT_PARTS_H
#define LAYUP_IMPORT_PARTS_H
#include "inputs.h"
#include "layup/base/buffer.h"

/* Zeroed, it is empty. */
struct parts {
    ARRAY(const char *) paths; /* the inputs' own */
    struct buffer warning;
};

/* Moves the store files out of the inputs. A folder of parts must be complete; parts that were
 * named one by one need not be, and give a warning. */
bool parts_take(struct inputs *inputs, struct parts *parts, struct error *err);
void parts_free(struct parts *parts);

struct short_text part_name(unsigned number, unsigned count);
#endif
