/* Finding the intervals and instants that meet a condition (see condition.h), and the selection's
 * too. Hidden states and rows never match. */
#ifndef LAYUP_ANALYSIS_SEARCH_H
#define LAYUP_ANALYSIS_SEARCH_H
#include "layup/analysis/evidence.h"

/* The intervals' names need only the store's summaries. For lengths, attributes and instants, all
 * must be read. The view node:cpu has no instants. */
enum search_scope { SEARCH_NAMES, SEARCH_ALL };

/* For one thread at a time. The inquiry's arrays and the text are borrowed. O(states + kinds).
 */
struct search;
struct search *search_new(const struct analysis_request *request, const char *text,
                          enum search_scope scope, struct error *err);
void search_free(struct search *search); /* accepts NULL */

/* Over the whole run. */
bool search_count(struct search *search, uint64_t *count, struct error *err);

/* Some of a thread's intervals. */
struct track {
    uint32_t thread;
    int32_t cpu; /* or NO_CPU for all */
    bool (*holds)(const struct track *track, const struct interval *interval); /* NULL for all */
    const void *owner, *part;                                                  /* for holds() */
};

struct search_cell {
    bool has_match;  /* one overlaps it or begins in it */
    int64_t covered; /* the matches' lengths within it, added up */
};

/* Cuts the inquiry's window by range_edge(), and adds the track's matches to the cells. */
bool search_cells(struct search *search, struct track track, struct search_cell *cells,
                  size_t count, struct error *err);

/* Intervals are in order of begin, then thread, then index. */
struct search_place {
    int64_t time;
    int64_t thread; /* -1 comes before all threads */
    uint64_t index;
};

static inline struct search_place place_of_hit(const struct hit *hit)
{
    return (struct search_place){hit->interval.begin, hit->thread, hit->interval.index};
}

/* An instant is found as an interval of no length. Its index is this plus its place among the
 * thread's instants at that time, so it follows the intervals that begin with it. */
#define FIRST_INSTANT_INDEX (UINT64_C(1) << 63)

static inline bool hit_is_instant(const struct hit *hit)
{
    return hit->interval.index >= FIRST_INSTANT_INDEX;
}

/* The nearest match beyond a place, or else the nearest from the run's other end. */
bool search_step(struct search *search, struct search_place from, enum direction direction,
                 struct hit *hit, bool *has_wrapped, struct error *err);

/* Writes a pattern for just this name, or for as much of its start as fits. */
void search_pattern_for(const char *name, char *pattern, size_t size);
#endif
