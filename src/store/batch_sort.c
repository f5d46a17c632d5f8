#include "batch_sort.h"

enum { SHORT_RUN = 12, MOVES_PER_EVENT = 12, SPARE_MOVES = 4096 };

/* Copies events in sorted order. Traces write an interval when it ends, so a parent has only its
 * descendants to pass. Stops, with the rest copied as they are, once that proves untrue. */
static bool insertion_sort(struct event *to, const struct event *from, size_t count)
{
    size_t moves = 0;
    for (size_t i = 0; i < count; i++) {
        struct event next = from[i];
        size_t at = i;
        for (; at > 0 && event_precedes(&next, &to[at - 1]); at--)
            to[at] = to[at - 1];
        to[at] = next;
        moves += i - at;
        if (moves > MOVES_PER_EVENT * i + SPARE_MOVES) {
            memmove(to + i + 1, from + i + 1, (count - i - 1) * sizeof *to);
            return false;
        }
    }
    return true;
}

static void merge_sort(struct event *events, struct event *spare, size_t count)
{
    if (count <= SHORT_RUN) {
        insertion_sort(events, events, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(events, spare, half);
    merge_sort(events + half, spare, count - half);
    if (!event_precedes(&events[half], &events[half - 1]))
        return;

    memcpy(spare, events, half * sizeof *spare);
    const struct event *left = spare, *left_end = spare + half;
    const struct event *right = events + half, *right_end = events + count;
    struct event *to = events;
    while (left < left_end && right < right_end) {
        bool takes_right = event_precedes(right, left);
        *to++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, left, (size_t)(left_end - left) * sizeof *to);
}

void batch_sort(struct batch *batch, struct sort_space *space)
{
    struct event *events = batch->events.items;
    size_t count = batch->events.count;
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, events[i].track);
        most = MAX(most, events[i].track);
    }
    size_t tracks = count ? (size_t)most - least + 1 : 0;
    ARRAY_RESERVE(&space->spare, count);
    ARRAY_RESERVE(&space->track_ends, tracks + 1);

    struct event *spare = space->spare.items;
    uint32_t *ends = space->track_ends.items;
    memset(ends, 0, (tracks + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[events[i].track - least + 1]++;
    for (size_t track = 1; track < tracks; track++)
        ends[track] += ends[track - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[events[i].track - least]++] = events[i];

    for (size_t track = 0, start = 0; track < tracks; start = ends[track++])
        if (!insertion_sort(events + start, spare + start, ends[track] - start))
            merge_sort(events + start, spare + start, ends[track] - start);
}

void sort_space_free(struct sort_space *space)
{
    free(space->spare.items);
    free(space->track_ends.items);
    *space = (struct sort_space){0};
}
