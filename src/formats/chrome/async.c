#include "async.h"

/* Past these, an end must be in the process of its begin, as nearly all do. */
enum { OPEN_LIMIT = 1 << 19, SEARCH_LIMIT = 64 };

void async_begin(struct async_table *table, struct async_mark mark)
{
    struct open_async begun = {mark.name, mark.process, map_get(&table->innermost, mark.chain)};
    if (table->unused.count) {
        uint32_t index = table->unused.items[--table->unused.count];
        table->open.items[index] = begun;
        map_put(&table->innermost, mark.chain, index);
        return;
    }
    if (table->open.count < OPEN_LIMIT) {
        ARRAY_PUSH(&table->open, begun);
        map_put(&table->innermost, mark.chain, (uint32_t)table->open.count - 1);
    }
}

/* The link that leads to the innermost begin that fits, or NULL. Processes often use the same ids,
 * so the end's own process comes first. */
static uint32_t *find_link(struct async_table *table, uint32_t *link, struct async_mark end)
{
    uint32_t *elsewhere = NULL;
    for (int tries = 0; *link != NO_ID; link = &table->open.items[*link].outer) {
        const struct open_async *begun = &table->open.items[*link];
        if (tries++ == SEARCH_LIMIT)
            return NULL;
        if (end.name && begun->name != end.name)
            continue;
        if (begun->process == end.process)
            return link;
        if (!elsewhere)
            elsewhere = link;
    }
    return elsewhere;
}

void async_end(struct async_table *table, struct async_mark *mark)
{
    uint32_t innermost = map_get(&table->innermost, mark->chain);
    uint32_t *link = find_link(table, &innermost, *mark);
    if (!link)
        return;

    uint32_t index = *link;
    const struct open_async *begun = &table->open.items[index];
    mark->process = begun->process;
    *link = begun->outer;
    if (innermost == NO_ID)
        map_remove(&table->innermost, mark->chain);
    else
        map_put(&table->innermost, mark->chain, innermost);
    ARRAY_PUSH(&table->unused, index);
}

void async_free(struct async_table *table)
{
    map_free(&table->innermost);
    free(table->open.items);
    free(table->unused.items);
}
