/* The states that a mistyped name may have meant. */
#include "layup/analysis/selection.h"

#include "layup/base/suggest.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_SUGGESTED = 3, TYPED_LIMIT = 200, FAR = 1000 };

struct near_state {
    const struct state *state;
    size_t distance;
};

/* Whole names count before their words: "Wiat" is near MPI_Wait, too. */
static size_t distance_to(const char *name, const char *typed)
{
    struct suggestion near = {.typed = text_of(typed)};
    suggestion_offer(&near, name);
    if (strcasestr(name, typed))
        return strlen(name) > near.typed.size;
    if (near.best)
        return 2 * near.distance;
    for (const char *at = name; *at;) {
        char word[40];
        int size = 0;
        while (isalnum((unsigned char)at[size]))
            size++;
        snprintf(word, sizeof word, "%.*s", size, at);
        suggestion_offer(&near, word);
        at += MAX(size, 1);
    }
    return near.best ? 2 * near.distance + 1 : FAR;
}

static int nearest_first(const void *left, const void *right)
{
    const struct near_state *a = left, *b = right;
    if (a->distance != b->distance)
        return COMPARE(a->distance, b->distance);
    int order = COMPARE(b->state->exclusive, a->state->exclusive);
    return order ? order : COMPARE(a->state, b->state);
}

void suggest_states(const struct trace *trace, struct text pattern, struct buffer *out)
{
    char typed[TYPED_LIMIT + 1] = "";
    for (size_t i = 0, size = 0; i < pattern.size && size < TYPED_LIMIT; i++)
        if (!strchr("^$*\\", pattern.data[i]))
            typed[size++] = pattern.data[i];

    struct near_state best[MOST_SUGGESTED + 1];
    size_t count = 0;
    for (size_t i = 0; *typed && i < trace->state_count; i++) {
        const struct state *state = &trace->states[i];
        best[count] = (struct near_state){state, distance_to(state->name, typed)};
        if (best[count].distance == FAR)
            continue;
        qsort(best, count + 1, sizeof *best, nearest_first);
        count = MIN(count + 1, MOST_SUGGESTED);
    }
    for (size_t i = 0; i < count; i++) {
        const char *joint = i + 1 < count ? ", " : " or ";
        buffer_printf(out, "%s'%.100s'%s", i ? joint : "; did you mean ", best[i].state->name,
                      i + 1 < count ? "" : "?");
    }
}
