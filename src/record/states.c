/* The states that the program has described, numbered from 1. They never change. */
#include "process.h"

#include <stdlib.h>
#include <string.h>

static struct described_state *states;
static uint32_t state_count;
static layup_state *slots; /* a hash table that is at most half full; 0 is free */
static uint32_t slot_count;

bool layup_find_state(layup_state state, struct described_state *found)
{
    if (state == 0 || state > state_count)
        return false;
    *found = states[state - 1];
    return true;
}

static layup_state *slot_of(const struct described_state *wanted)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < RECORDING_TEXT_LIMIT && wanted->name[i]; i++)
        hash = (hash ^ (unsigned char)wanted->name[i]) * 16777619U;
    for (;; hash++) {
        layup_state *slot = &slots[hash % slot_count];
        const struct described_state *there = *slot ? &states[*slot - 1] : NULL;
        if (!there || (there->colour == wanted->colour &&
                       strncmp(there->name, wanted->name, RECORDING_TEXT_LIMIT) == 0 &&
                       strncmp(there->category, wanted->category, RECORDING_TEXT_LIMIT) == 0))
            return slot;
    }
}

static bool grow(void)
{
    uint32_t count = slot_count ? slot_count * 2 : 64;
    struct described_state *more = count ? realloc(states, count / 2 * sizeof *more) : NULL;
    if (!more)
        return false;
    states = more;
    layup_state *wider = calloc(count, sizeof *wider);
    if (!wider)
        return false;
    free(slots);
    slots = wider;
    slot_count = count;
    for (uint32_t i = 0; i < state_count; i++)
        *slot_of(&states[i]) = i + 1;
    return true;
}

static layup_state find_or_add(const struct described_state *wanted)
{
    if (state_count == slot_count / 2 && !grow())
        return 0;
    layup_state *slot = slot_of(wanted);
    if (*slot)
        return *slot;
    char *name = strndup(wanted->name, RECORDING_TEXT_LIMIT);
    char *category = strndup(wanted->category, RECORDING_TEXT_LIMIT);
    if (!name || !category) {
        free(name);
        free(category);
        return 0;
    }
    states[state_count++] = (struct described_state){name, category, wanted->colour};
    return *slot = state_count;
}

layup_state layup_describe(const char *name, const char *category, uint32_t colour)
{
    struct described_state wanted = {name ? name : "", category ? category : "", colour};
    layup_lock();
    layup_state state = find_or_add(&wanted);
    layup_unlock();
    return state;
}
