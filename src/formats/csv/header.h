/* Finds the header row of a table, its separator, and what each column means. */
#ifndef LAYUP_FORMATS_CSV_HEADER_H
#define LAYUP_FORMATS_CSV_HEADER_H
#include "layup/base/arena.h"
#include "splitter.h"
#include "titles.h"

#define NO_COLUMN SIZE_MAX

struct header {
    struct dialect dialect;
    size_t columns[ROLE_COUNT]; /* or NO_COLUMN */
    const struct writer *writer;
    bool is_usable;             /* it has both times, and every column that the user named */
    size_t begin, end;          /* of its row in the head, line ending included */
    ARRAY(const char *) titles; /* as safe UTF-8 */
    struct arena strings;
};

/* Finds the first usable header in the head of a file, or else the row that is most like one; it
 * has no titles if no row has a separator. `columns` is the user's --columns, or NULL. Fails on a
 * malformed --columns. Call header_free() in any case. */
bool header_find(struct header *header, struct text head, const char *columns, struct error *err);
void header_free(struct header *header);

bool header_uses(const struct header *header, size_t column); /* for a role */

/* Says what an unusable header lacks, and how to name it. Always false. */
bool header_refuse(const struct header *header, const char *columns, struct error *err);
#endif
