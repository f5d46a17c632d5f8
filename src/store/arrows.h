/* Makes arrows of the ends that share a key. Each arrow is stored twice, among its tail's thread's
 * points and among its head's. */
#ifndef LAYUP_STORE_ARROWS_H
#define LAYUP_STORE_ARROWS_H
#include "layup/trace/events.h"

/* An arrow as one of its ends sees it, in the catalog's ids and the files' own clocks. */
struct stored_arrow {
    bool at_head;
    struct arrow_end other; /* thread, time and binds_next are the other end's; the rest both's */
    bool binds_next;
};

bool stored_arrow_decode(struct text payload, struct stored_arrow *arrow);

typedef ARRAY(struct arrow_end) arrow_ends;

/* Zeroed but for `take` and `context`, it is ready. */
struct matcher {
    /* Is given each point: its track is a thread. */
    bool (*take)(void *context, struct event point, struct text payload, struct error *err);
    void *context;

    bool has_key;
    int64_t key;
    arrow_ends waiting; /* sends, or else receives, from `first_waiting` on */
    size_t first_waiting;
    arrow_ends chain;           /* steps and finishes that came before any start */
    struct arrow_end last_link; /* the latest start or step */
    struct arrow_end held_finish;
    bool has_link, link_is_used, link_is_finished, holds_finish, chain_made_arrow;
    arrow_ends fan_sources, fan_targets;
    struct buffer payload;
};

/* Takes the sorted STREAM_ARROW_ENDS. */
bool matcher_add(struct matcher *matcher, const struct event *event, struct text payload,
                 struct error *err);
bool matcher_end(struct matcher *matcher, struct error *err); /* after each track */
void matcher_free(struct matcher *matcher);
#endif
