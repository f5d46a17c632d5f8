/* The async intervals that have begun and not ended, in file order. The sink pairs begins and ends
 * within a process; this finds that process for an end in another one. Zeroed, it is empty. */
#ifndef LAYUP_FORMATS_CHROME_ASYNC_H
#define LAYUP_FORMATS_CHROME_ASYNC_H
#include "layup/base/map.h"

struct async_mark {
    uint64_t chain; /* a hash of category and id */
    uint64_t name;  /* as in `struct boundary` */
    uint32_t process;
};

struct open_async {
    uint64_t name;
    uint32_t process;
    uint32_t outer; /* the one before it in its chain, or NO_ID */
};

struct async_table {
    struct map innermost; /* by chain */
    ARRAY(struct open_async) open;
    ARRAY(uint32_t) unused;
};

void async_begin(struct async_table *table, struct async_mark mark);
/* Moves the end to the process of its begin, if that has been seen. */
void async_end(struct async_table *table, struct async_mark *mark);
void async_free(struct async_table *table);
#endif
