#include "layup/render/outliers.h"

#include "layup/analysis/row_times.h"
#include "palette.h"

enum { COLUMN_LIMIT = 24, FAR_FACTOR = 4 };    /* far is this many times the median distance */
static const double least_far_distance = 0.01; /* of the window */

struct comparison {
    const struct lineup *lineup;
    size_t row_count, columns;
    uint32_t states[COLUMN_LIMIT];
    int64_t typical[COLUMN_LIMIT];
    int64_t *times, *distances, *scratch;
};

static int smaller_first(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static bool is_shown(const struct comparison *comparison, size_t row)
{
    return comparison->lineup->band_of_row[row] != NO_ID;
}

static int64_t median_of(const struct comparison *comparison, const int64_t *values, size_t stride)
{
    size_t count = 0;
    for (size_t row = 0; row < comparison->row_count; row++)
        if (is_shown(comparison, row))
            comparison->scratch[count++] = values[row * stride];
    qsort(comparison->scratch, count, sizeof *values, smaller_first);
    return count ? comparison->scratch[count / 2] : 0;
}

static int64_t excess_of(const struct comparison *comparison, size_t row, size_t column)
{
    return comparison->times[row * comparison->columns + column] - comparison->typical[column];
}

static void explain(const struct comparison *comparison, struct outliers *outliers)
{
    int64_t most = 0, least = 0;
    uint32_t gained = NO_ID, lost = NO_ID;
    for (size_t column = 0; column < comparison->columns; column++) {
        int64_t excess = excess_of(comparison, outliers->oddest, column);
        gained = excess > most ? comparison->states[column] : gained;
        lost = excess < least ? comparison->states[column] : lost;
        most = MAX(most, excess);
        least = MIN(least, excess);
    }
    bool is_gain = most >= -least / 2;
    outliers->state = is_gain ? gained : lost;
    outliers->excess = is_gain ? most : least;
}

static void compare(struct comparison *comparison, int64_t length, struct outliers *outliers)
{
    int64_t *distances = comparison->distances;
    for (size_t column = 0; column < comparison->columns; column++)
        comparison->typical[column] =
            median_of(comparison, comparison->times + column, comparison->columns);
    for (size_t row = 0; row < comparison->row_count; row++)
        for (size_t column = 0; is_shown(comparison, row) && column < comparison->columns; column++)
            distances[row] = sum_add(distances[row], llabs(excess_of(comparison, row, column)));

    double usual = (double)median_of(comparison, distances, 1);
    double far = MAX(FAR_FACTOR * usual, least_far_distance * (double)length);
    outliers->oddest = NO_ID;
    for (uint32_t row = 0; row < comparison->row_count; row++) {
        bool is_far = (double)distances[row] > far;
        outliers->rows[row] = (struct oddness){(float)distances[row] / (float)length, is_far};
        if (is_far && (outliers->oddest == NO_ID || distances[row] > distances[outliers->oddest]))
            outliers->oddest = row;
    }
    if (outliers->oddest != NO_ID)
        explain(comparison, outliers);
}

/* The paints of states are in order of size. */
static void choose_columns(const struct stage *stage, struct comparison *comparison,
                           uint8_t *columns)
{
    for (uint32_t state = 0; state < stage->trace->state_count; state++) {
        size_t column = MIN(stage->palette->of_state[state], comparison->columns) - 1;
        columns[state] = (uint8_t)column;
        comparison->states[column] = column + 1 < COLUMN_LIMIT ? state : NO_ID;
    }
}

struct outliers *outliers_find(const struct scene *scene, const atomic_bool *cancel,
                               struct error *err)
{
    const struct trace *trace = scene->stage->trace;
    size_t count = trace->rows[scene->view].count;
    struct comparison comparison = {
        .lineup = scene_lineup(scene),
        .row_count = count,
        .columns = MIN(trace->state_count, COLUMN_LIMIT),
        .distances = allocate(count, sizeof(int64_t)),
        .scratch = allocate(count, sizeof(int64_t)),
    };
    struct outliers *outliers = allocate(1, sizeof *outliers + count * sizeof *outliers->rows);
    uint8_t *columns = allocate(trace->state_count, sizeof *columns);
    if (outliers && columns && comparison.distances && comparison.scratch) {
        struct inquiry inquiry = scene_inquiry(scene, cancel);
        inquiry.selection.window = scene->window;
        choose_columns(scene->stage, &comparison, columns);
        comparison.times = row_times(&inquiry, columns, comparison.columns, err);
    } else {
        (void)fail_memory(err);
    }
    if (comparison.times) {
        compare(&comparison, range_length(scene->window), outliers);
    } else {
        free(outliers);
        outliers = NULL;
    }
    free(columns);
    free(comparison.times);
    free(comparison.distances);
    free(comparison.scratch);
    return outliers;
}
