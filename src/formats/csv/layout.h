/* All that must be known about a table before its rows can be read side by side. */
#ifndef LAYUP_FORMATS_CSV_LAYOUT_H
#define LAYUP_FORMATS_CSV_LAYOUT_H
#include "header.h"
#include "layup/formats/format.h"
#include "times.h"

/* Roles that are looked up together: those that give a thread, and those that give a kind. */
struct key_columns {
    size_t columns[5], count; /* in rising order */
    bool are_neighbours;
};

struct attribute_column {
    size_t column;
    struct text prefix;   /* its title as JSON, and a colon */
    bool may_hold_object; /* the column "attributes", where JSON gives any number of them */
    bool is_launcher;     /* the host's thread, which is an attribute only of work on a device */
};

struct layout {
    struct header header;
    const char *choices; /* the user's --columns */
    struct time_facts facts;
    bool has_units_row;
    size_t thread_column; /* that of threads, or else of cpus, or NO_COLUMN */
    struct key_columns thread_key, kind_key;
    ARRAY(struct attribute_column) attributes;
    struct names preamble; /* the lines above the header, which recur in files joined by cat */
    uint64_t first_line;   /* of the rows */
};

/* From the first bytes of a file. Call layout_free() also after a failure. */
bool layout_find(struct layout *layout, struct text head, const struct read_options *options,
                 struct error *err);
void layout_free(struct layout *layout);

static inline struct text layout_time_cell(const struct layout *layout, const struct splitter *row,
                                           size_t time)
{
    return splitter_cell(row, layout->header.columns[ROLE_START + time]);
}

/* Whether the row gives units in place of times, as nvprof's second row does. Sets those. */
bool layout_read_units(const struct layout *layout, const struct splitter *row,
                       struct unit units[TIME_COUNT]);

/* Adds the times of some rows, which begin on the given line. */
void layout_survey(const struct layout *layout, struct time_survey *survey, struct text rows,
                   uint64_t line, bool is_whole);
#endif
