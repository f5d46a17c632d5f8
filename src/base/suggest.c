#include "layup/base/suggest.h"

#include "layup/base/array.h"

#include <ctype.h>

enum { WORD_LIMIT = 32 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t cost[WORD_LIMIT + 1][WORD_LIMIT + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t changed = cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
            cost[i][j] = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a.size][b.size];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    struct text typed = suggestion->typed, known = text_of(candidate);
    if (known.size == 0 || typed.size > WORD_LIMIT || known.size > WORD_LIMIT)
        return;
    size_t distance = edit_distance(typed, known);
    bool is_start = typed.size >= 3 && strncmp(candidate, typed.data, typed.size) == 0;
    if (!is_start && distance > (known.size > 5 ? 2U : 1U))
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
