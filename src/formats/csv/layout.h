/* All that must be known about a table before its rows can be read side by side. */
#ifndef LAYUP_FORMATS_CSV_LAYOUT_H
#define LAYUP_FORMATS_CSV_LAYOUT_H
#include "header.h"
#include "layup/formats/format.h"
#include "times.h"

/* Roles that are looked up together: those that give a thread, and those that give a kind. */
struct key_columns {
    size_t columns[3], count; /* in rising order */
    bool are_neighbours;
};

struct attribute_column {
    size_t column;
    struct text prefix;   /* its title as JSON, and a colon */
    bool may_hold_object; /* the column "attributes", where JSON gives any number of them */
};

struct layout {
    struct header header;
    struct time_style times;
    size_t time_columns[TIME_COUNT];
    size_t thread_column; /* that of threads, or else of cpus, or NO_COLUMN */
    struct key_columns thread_key, kind_key;
    ARRAY(struct attribute_column) attributes;
    bool ranks_repeat;     /* one number is on two nodes, so it names a process and no rank */
    struct names preamble; /* the lines above the header, which recur in files joined by cat */
    uint64_t first_line;   /* of the rows */
};

/* From the first bytes of a file. Call layout_free() also after a failure. */
bool layout_survey(struct layout *layout, struct text head, bool is_whole,
                   const struct read_options *options, struct error *err);
void layout_free(struct layout *layout);
#endif
