#include "clocks.h"

#include "formats/protobuf.h"

enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_MAIN };
enum { READING_ID = 1, READING_VALUE, READING_IS_INCREMENTAL, READING_UNIT };
enum { HOP_LIMIT = 4, SHARED_CLOCK_LIMIT = 1 << 16 };

struct shared_clock {
    uint64_t unit;
    ARRAY(struct clock_link) links; /* by time */
};

static struct own_clock read_clock(struct text reading)
{
    uint64_t unit = protobuf_find(reading, READING_UNIT).value;
    unit = unit ? unit : 1;
    return (struct own_clock){.id = (uint32_t)protobuf_find(reading, READING_ID).value,
                              .is_incremental =
                                  protobuf_find(reading, READING_IS_INCREMENTAL).value,
                              .unit = unit,
                              .now = protobuf_find(reading, READING_VALUE).value * unit};
}

static struct shared_clock *find_shared(const struct clocks *clocks, uint32_t id)
{
    uint32_t place = map_get(&clocks->places, id);
    return place == NO_ID ? NULL : &clocks->shared.items[place];
}

/* The clock of a snapshot that is nearest to the main one. Its id is 0 if all are a sequence's. */
static struct own_clock find_anchor(const struct clocks *clocks, struct text snapshot)
{
    struct own_clock anchor = {0};
    int best = 0;
    for (struct protobuf field = protobuf_of(snapshot); protobuf_next(&field);) {
        struct own_clock clock = field.number == SNAPSHOT_CLOCK ? read_clock(field.bytes) : anchor;
        int worth = clock.id == clocks->main ? 3 : find_shared(clocks, clock.id) ? 2 : 1;
        if (clock.id && !clock_is_own(clock.id) && worth > best) {
            anchor = clock;
            best = worth;
        }
    }
    return anchor;
}

static void keep_own(own_clocks *own, struct own_clock clock)
{
    for (size_t i = 0; i < own->count; i++) {
        if (own->items[i].id == clock.id) {
            own->items[i] = clock;
            return;
        }
    }
    ARRAY_PUSH(own, clock);
}

static void keep_shared(struct clocks *clocks, struct own_clock clock)
{
    if (!find_shared(clocks, clock.id) && clocks->shared.count < SHARED_CLOCK_LIMIT) {
        map_put(&clocks->places, clock.id, (uint32_t)clocks->shared.count);
        ARRAY_PUSH(&clocks->shared, (struct shared_clock){.unit = clock.unit});
    }
    struct shared_clock *shared = find_shared(clocks, clock.id);
    if (shared &&
        (!shared->links.count || shared->links.items[shared->links.count - 1].from < clock.now))
        ARRAY_PUSH(&shared->links, clock.link);
}

void clocks_add_snapshot(struct clocks *clocks, own_clocks *own, struct text snapshot)
{
    uint32_t main = (uint32_t)protobuf_find(snapshot, SNAPSHOT_MAIN).value;
    if (main && !clock_is_own(main) && !clocks->is_main_fixed && !clocks->shared.count)
        clocks->main = main;
    struct own_clock anchor = find_anchor(clocks, snapshot);
    for (struct protobuf field = protobuf_of(snapshot); protobuf_next(&field);) {
        struct own_clock clock = field.number == SNAPSHOT_CLOCK ? read_clock(field.bytes) : anchor;
        clock.link = (struct clock_link){clock.now, anchor.now - clock.now, anchor.id};
        if (!anchor.id) /* it only gives the unit */
            clock.link = (struct clock_link){.target = clocks->main};
        if (clock_is_own(clock.id))
            keep_own(own, clock);
        else if (clock.id != anchor.id)
            keep_shared(clocks, clock);
        if (clock.id == CLOCK_ID_REAL && anchor.id == clocks->main && !clocks->base &&
            clock.now - anchor.now <= TIME_LIMIT)
            clocks->base = (int64_t)(clock.now - anchor.now);
    }
}

/* The latest that is not after the time, or else the first. */
static const struct clock_link *link_at(const struct shared_clock *clock, uint64_t time)
{
    size_t low = 1, high = clock->links.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (clock->links.items[middle].from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return &clock->links.items[low - 1];
}

uint32_t clocks_convert(const struct clocks *clocks, own_clocks *own, uint32_t id, uint64_t *time)
{
    int hops = 0;
    for (size_t i = 0; i < own->count && !hops; i++) {
        struct own_clock *clock = &own->items[i];
        if (clock->id != id)
            continue;
        clock->now = *time * clock->unit + (clock->is_incremental ? clock->now : 0);
        *time = clock->now + clock->link.offset;
        id = clock->link.target;
        hops++;
    }
    for (; id != clocks->main && hops < HOP_LIMIT; hops++) {
        const struct shared_clock *clock = find_shared(clocks, id);
        if (!clock)
            break;
        *time *= hops ? 1 : clock->unit;
        const struct clock_link *link = link_at(clock, *time);
        *time += link->offset;
        id = link->target;
    }
    return id;
}

void clocks_free(struct clocks *clocks)
{
    for (size_t i = 0; i < clocks->shared.count; i++)
        free(clocks->shared.items[i].links.items);
    free(clocks->shared.items);
    map_free(&clocks->places);
}
