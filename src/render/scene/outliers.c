#include "layup/render/outliers.h"

#include "layup/analysis/row_times.h"
#include "render/model/palette.h"

enum { COLUMN_LIMIT = 24, FAR_FACTOR = 4 };    /* far is this many times the median distance */
static const double least_far_distance = 0.01; /* of the window */

/* Threads are compared with those that have the same place in other ranks, where there are enough:
 * a worker is not odd for being unlike a main thread. The rest form one group. */
enum { PLACE_LIMIT = 64, LEAST_PEERS = 4, MIXED_GROUP = PLACE_LIMIT };

struct comparison {
    const struct scene *scene;
    size_t row_count, columns;
    uint32_t states[COLUMN_LIMIT];
    int64_t *times; /* of a row that has been compared, those in excess of the typical */
    int64_t *distances, *scratch;
    uint32_t *peers; /* the rows of the group at hand */
    size_t peer_count;
};

static int smaller_first(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static bool is_shown(const struct comparison *comparison, size_t row)
{
    return scene_band_list(comparison->scene)->band_of_row[row] != NO_ID;
}

static size_t place_of(const struct comparison *comparison, size_t row)
{
    const struct trace *trace = comparison->scene->model->trace;
    enum view view = comparison->scene->view;
    if (view != VIEW_RANK_THREAD && view != VIEW_NODE_THREAD)
        return MIXED_GROUP;
    const struct row *about = &trace->rows[view].items[row];
    return MIN(about->threads[0] - trace->ranks[about->rank].first_thread, MIXED_GROUP);
}

static int64_t median_of(const struct comparison *comparison, const int64_t *values, size_t stride)
{
    for (size_t i = 0; i < comparison->peer_count; i++)
        comparison->scratch[i] = values[comparison->peers[i] * stride];
    qsort(comparison->scratch, comparison->peer_count, sizeof *values, smaller_first);
    return comparison->scratch[comparison->peer_count / 2];
}

/* The column in which a row has most time in excess, unless it lacks far more in another. */
static size_t telling_column(const int64_t *excess, size_t columns)
{
    size_t most = 0, least = 0;
    for (size_t column = 0; column < columns; column++) {
        most = excess[column] > excess[most] ? column : most;
        least = excess[column] < excess[least] ? column : least;
    }
    return excess[most] >= -excess[least] / 2 ? most : least;
}

static void explain(const struct comparison *comparison, struct outliers *outliers)
{
    const int64_t *excess = comparison->times + outliers->top_outlier * comparison->columns;
    size_t column = telling_column(excess, comparison->columns);
    outliers->state = comparison->states[column];
    outliers->excess = excess[column];
}

static void compare_peers(const struct comparison *comparison, struct outlier_score *score)
{
    int64_t *distances = comparison->distances;
    for (size_t column = 0; column < comparison->columns; column++) {
        int64_t typical = median_of(comparison, comparison->times + column, comparison->columns);
        for (size_t i = 0; i < comparison->peer_count; i++) {
            size_t row = comparison->peers[i];
            int64_t *time = &comparison->times[row * comparison->columns + column];
            *time -= typical;
            distances[row] = sum_add(distances[row], llabs(*time));
        }
    }
    double length = (double)range_length(comparison->scene->window);
    double usual = (double)median_of(comparison, distances, 1);
    double far = MAX(FAR_FACTOR * usual, least_far_distance * length);
    for (size_t i = 0; i < comparison->peer_count; i++) {
        double distance = (double)distances[comparison->peers[i]];
        score[comparison->peers[i]] =
            (struct outlier_score){(float)(distance / length), distance > far, false};
    }
}

static void compare(struct comparison *comparison, struct outliers *outliers)
{
    size_t sizes[MIXED_GROUP + 1] = {0};
    for (size_t row = 0; row < comparison->row_count; row++)
        sizes[place_of(comparison, row)] += is_shown(comparison, row);
    for (size_t group = 0; group <= MIXED_GROUP; group++) {
        if (group != MIXED_GROUP && sizes[group] < LEAST_PEERS)
            continue;
        comparison->peer_count = 0;
        for (uint32_t row = 0; row < comparison->row_count; row++) {
            size_t place = place_of(comparison, row);
            if (is_shown(comparison, row) &&
                group == (sizes[place] < LEAST_PEERS ? MIXED_GROUP : place))
                comparison->peers[comparison->peer_count++] = row;
        }
        if (comparison->peer_count)
            compare_peers(comparison, outliers->rows);
    }

    const struct row *rows = comparison->scene->model->trace->rows[comparison->scene->view].items;
    struct outlier_score most = {0};
    outliers->top_outlier = NO_ID;
    for (uint32_t row = 0; row < comparison->row_count; row++) {
        outliers->rows[row].is_culprit =
            is_shown(comparison, row) && scene_blames(comparison->scene, &rows[row]);
        if (outscores(outliers->rows[row], most)) {
            most = outliers->rows[row];
            outliers->top_outlier = row;
        }
    }
    if (outliers->top_outlier != NO_ID)
        explain(comparison, outliers);
}

/* The paints of states are in order of size. */
static void choose_columns(const struct view_model *model, struct comparison *comparison,
                           uint8_t *columns)
{
    for (uint32_t state = 0; state < model->trace->state_count; state++) {
        size_t column = MIN(model->palette->of_state[state], comparison->columns) - 1;
        columns[state] = (uint8_t)column;
        comparison->states[column] = column + 1 < COLUMN_LIMIT ? state : NO_ID;
    }
}

/* Free the comparison also after a failure. */
static bool measure(const struct scene *scene, const struct analysis_request *request,
                    struct comparison *comparison, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    size_t count = trace->rows[request->selection.view].count;
    *comparison = (struct comparison){
        .scene = scene,
        .row_count = count,
        .columns = MIN(trace->state_count, COLUMN_LIMIT),
        .distances = xcalloc(count, sizeof(int64_t)),
        .peers = xcalloc(count, sizeof(uint32_t)),
        .scratch = xcalloc(count, sizeof(int64_t)),
    };
    uint8_t *columns = xcalloc(trace->state_count, sizeof *columns);
    choose_columns(scene->model, comparison, columns);
    comparison->times = row_times(request, columns, comparison->columns, err);
    free(columns);
    /* A node is not odd for having fewer ranks. */
    bool takes_mean = comparison->times && request->selection.view == VIEW_NODE;
    for (size_t i = 0; takes_mean && i < count * comparison->columns; i++)
        comparison->times[i] /=
            (int64_t)trace->rows[VIEW_NODE].items[i / comparison->columns].thread_count;
    return comparison->times != NULL;
}

static void comparison_free(struct comparison *comparison)
{
    free(comparison->times);
    free(comparison->distances);
    free(comparison->scratch);
    free(comparison->peers);
}

struct outliers *outliers_find(const struct scene *scene, const atomic_bool *cancel,
                               struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.window = scene->window;
    struct comparison comparison;
    struct outliers *outliers = NULL;
    if (measure(scene, &request, &comparison, err)) {
        outliers = xcalloc(1, sizeof *outliers + comparison.row_count * sizeof *outliers->rows);
        compare(&comparison, outliers);
    }
    comparison_free(&comparison);
    return outliers;
}

static int less_time_first(const void *left, const void *right, void *context)
{
    const int64_t *times = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return times[a] != times[b] ? COMPARE(times[a], times[b]) : COMPARE(a, b);
}

static struct median choose_median(struct comparison *comparison, uint32_t subject)
{
    size_t columns = comparison->columns, named = MIN(columns, COLUMN_LIMIT - 1);
    int64_t excess[COLUMN_LIMIT] = {0}, *times = comparison->scratch;
    for (size_t column = 0; column < named; column++)
        excess[column] = comparison->times[subject * columns + column] -
                         median_of(comparison, comparison->times + column, columns);
    size_t column = telling_column(excess, named), count = comparison->peer_count;
    for (size_t row = 0; row < comparison->row_count; row++)
        times[row] = comparison->times[row * columns + column];
    qsort_r(comparison->peers, count, sizeof *comparison->peers, less_time_first, times);
    uint32_t row = comparison->peers[(count - 1) / 2];
    row = row == subject ? comparison->peers[count / 2] : row;
    return (struct median){row, comparison->states[column], times[row], times[subject]};
}

bool median_find(const struct scene *scene, struct row_id subject, const atomic_bool *cancel,
                 struct median *median, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.view = subject.view;
    request.selection.rows = NULL;
    struct comparison comparison;
    bool ok = measure(scene, &request, &comparison, err);
    for (uint32_t id = 0; id < comparison.row_count; id++) {
        const struct row *row = &trace->rows[subject.view].items[id];
        bool is_peer = id == subject.row;
        for (size_t i = 0; !is_peer && i < row->thread_count; i++)
            is_peer = scene_band_of(scene, row->threads[i], NO_CPU) != NO_BAND;
        if (is_peer)
            comparison.peers[comparison.peer_count++] = id;
    }
    ok = ok && (comparison.peer_count > 1 || fail(err, "There is no other %s to compare with",
                                                  subject.view == VIEW_RANK ? "rank" : "thread"));
    if (ok)
        *median = choose_median(&comparison, subject.row);
    comparison_free(&comparison);
    return ok;
}
