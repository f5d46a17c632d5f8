/* Spare lines go first to the call stacks, then to gaps in which messages can be followed, and last
 * to the height of bars. Like bands always get like shares. */
#include "layout.h"
#include "render/model/thread_survey.h"

enum { WIDEST_GAP = 4 };

enum gap { GAP_NONE, GAP_ROW, GAP_GROUP, GAP_KINDS };

struct sharing {
    int spare;
    int bands_of_levels[SURVEY_DEPTH_LIMIT + 1], height_of_levels[SURVEY_DEPTH_LIMIT + 1];
    int gaps_of_kind[GAP_KINDS], height_of_gap[GAP_KINDS];
};

/* A group is a rank. Where each has one row, all gaps are alike. */
static enum gap gap_above(const struct scene *scene, size_t band)
{
    const struct band *bands = scene_band_list(scene)->bands;
    if (band == 0 || bands[band].row == bands[band - 1].row)
        return GAP_NONE;
    const struct row *row = scene_row(scene, band), *above = scene_row(scene, band - 1);
    return row->rank != above->rank || row->node != above->node ? GAP_GROUP : GAP_ROW;
}

static bool grant(struct sharing *sharing, int *height, int takers)
{
    if (takers > sharing->spare)
        return false;
    sharing->spare -= takers;
    ++*height;
    return true;
}

static void widen_gaps(struct sharing *sharing, int group_height, int row_height)
{
    const int *count = sharing->gaps_of_kind;
    int *height = sharing->height_of_gap;
    while (height[GAP_GROUP] < group_height && grant(sharing, &height[GAP_GROUP], count[GAP_GROUP]))
        continue;
    while (height[GAP_ROW] < MIN(row_height, height[GAP_GROUP] - (count[GAP_GROUP] > 0)) &&
           grant(sharing, &height[GAP_ROW], count[GAP_ROW]))
        continue;
}

/* A stack that is four times as deep gets about twice the lines. */
static void deepen_stacks(struct sharing *sharing)
{
    const int *count = sharing->bands_of_levels;
    int *height = sharing->height_of_levels;
    for (;;) {
        int best = 0;
        for (int levels = 2; levels <= SURVEY_DEPTH_LIMIT; levels++)
            if (count[levels] && count[levels] <= sharing->spare && height[levels] < levels &&
                (!best ||
                 height[levels] * height[levels] * best <= height[best] * height[best] * levels))
                best = levels;
        if (!best)
            return;
        grant(sharing, &height[best], count[best]);
    }
}

void band_places_choose(const struct scene *scene, struct layout *layout)
{
    const struct band_list *list = scene_band_list(scene);
    if (list->count > MIN((size_t)layout->bars.height, TALL_BAND_LIMIT))
        return;

    struct sharing sharing = {.spare = layout->bars.height - (int)list->count};
    bool has_stacks = false;
    for (size_t i = 0; i < list->count; i++) {
        const struct band *band = &list->bands[i];
        sharing.bands_of_levels[band->levels]++;
        sharing.height_of_levels[band->levels] = 1;
        sharing.gaps_of_kind[gap_above(scene, i)]++;
        has_stacks |= band->kind == BAND_STACK || (band->kind == BAND_ROW && band->levels > 1);
    }
    if (sharing.spare >= 2 * sharing.gaps_of_kind[GAP_GROUP])
        widen_gaps(&sharing, 1, sharing.spare >= 3 * (int)list->count);
    deepen_stacks(&sharing);
    widen_gaps(&sharing, 2, 1);
    if (!has_stacks) /* a second line shows shares twice as finely */
        grant(&sharing, &sharing.height_of_levels[1], sharing.bands_of_levels[1]);
    widen_gaps(&sharing, WIDEST_GAP, WIDEST_GAP - 1);

    int top = sharing.spare > 0;
    for (size_t i = 0; i < list->count; i++) {
        top += sharing.height_of_gap[gap_above(scene, i)];
        layout->places[i].top = (int16_t)top;
        layout->places[i].height = (int16_t)sharing.height_of_levels[list->bands[i].levels];
        top += layout->places[i].height;
    }
    layout->place_count = list->count;
}
