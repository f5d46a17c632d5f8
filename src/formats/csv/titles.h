/* The titles by which a table's columns are known, in general and from particular programs. A list
 * of titles is words in lower case, with blanks between them; the first that fits wins. */
#ifndef LAYUP_FORMATS_CSV_TITLES_H
#define LAYUP_FORMATS_CSV_TITLES_H
#include "layup/base/number.h"

enum role {
    ROLE_NODE,
    ROLE_RANK,
    ROLE_THREAD,
    ROLE_DEVICE,
    ROLE_STREAM,
    ROLE_CPU,
    ROLE_STATE,
    ROLE_CATEGORY,
    ROLE_START, /* the times come last */
    ROLE_END,
    ROLE_DURATION,
    ROLE_COUNT
};

extern const char *const role_names[ROLE_COUNT];
extern const char *const usual_titles[ROLE_COUNT];

struct writer {
    const char *signs; /* its table has at least `signs_needed` of these titles */
    size_t signs_needed;
    const char *titles[ROLE_COUNT]; /* in place of the usual ones, where not NULL */
    struct unit unit;               /* of its times, if it always uses one */
    bool counts_epoch_ms;           /* so that a guess of milliseconds needs no warning */
    bool names_file_by_pid;
};

/* The first that fits counts. The last has no signs, and so fits any table. */
extern const struct writer known_writers[];

bool same_words(struct text a, struct text b); /* apart from letter case and gaps */

/* Takes a last word that is a unit, or anything in brackets, off the end of a title such as
 * "start_ns", "Duration (ms)" or "BeginNs". Leaves `unit` alone if there is none. */
struct text title_without_unit(struct text title, struct unit *unit);
#endif
