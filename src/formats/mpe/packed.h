/* The values that MPE attaches to an event: big-endian, without gaps, and typed by one letter each
 * (h d l x X e E s). They are CLOG2's cargo and SLOG-2's info. */
#ifndef LAYUP_FORMATS_MPE_PACKED_H
#define LAYUP_FORMATS_MPE_PACKED_H
#include "layup/base/buffer.h"
#include "layup/trace/model.h"

/* The names and types of one event's values: a run of its table's. Zeroed, it has none. */
struct packing {
    size_t first, count;
};

/* All the packings of a file. Zeroed, it is empty. */
struct packings {
    ARRAY(struct packed_value) values;
    struct arena names;
};

/* Adds a value to the packing that was added to last, or to an empty one. It is named after the
 * text that MPE prints before it: ", size=" gives "size". */
void packing_add(struct packings *all, struct packing *packing, struct text before, char type);

/* The packing of a format such as "step=%d residual=%E". */
struct packing packing_of_format(struct packings *all, struct text format);

/* Appends the values as attributes, as far as the bytes reach. */
void packed_to_attributes(const struct packings *all, struct packing packing, struct text bytes,
                          struct buffer *members);

/* The integer with that name, if there is one. */
bool packed_integer(const struct packings *all, struct packing packing, struct text bytes,
                    const char *name, int64_t *integer);

void packings_free(struct packings *all);
#endif
