/* bench-frames TRACE: times what the viewer does for a key, through the viewer's own code, and
 * prints lines of "NAME MILLISECONDS". Give it a cache file, or it times an import too. */
#include "layup/analysis/pivot.h"
#include "layup/import/import.h"
#include "layup/render/frame.h"

#include <stdio.h>

enum { WIDTH = 200, HEIGHT = 60, PLACES = 3 };

struct timings {
    ARRAY(int64_t) times;
};

struct bench {
    struct results results;
    struct grid grid;
    struct timings frames, tables;
};

static void note_since(struct timings *timings, int64_t start)
{
    ARRAY_PUSH(&timings->times, monotonic_ns() - start);
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static void print_time(const char *name, const char *suffix, int64_t ns)
{
    printf("%s_%s %.1f\n", name, suffix, (double)ns / 1e6);
}

static void print_timings(const char *name, struct timings *timings)
{
    size_t count = timings->times.count;
    if (count == 0)
        return;
    ARRAY_SORT(&timings->times, compare_times);
    print_time(name, "median", timings->times.items[count / 2]);
    print_time(name, "p99", timings->times.items[(count * 99 + 99) / 100 - 1]);
    print_time(name, "worst", timings->times.items[count - 1]);
}

/* With the side pane's figures, although the viewer does not make a key wait for those. */
static bool time_frame(struct bench *bench, const struct scene *scene, struct error *err)
{
    int64_t start = monotonic_ns();
    if (!frame_render(scene, &bench->results, &bench->grid, err))
        return false;
    note_since(&bench->frames, start);
    return true;
}

static bool time_tables(struct bench *bench, const struct scene *scene, struct error *err)
{
    struct analysis_request request = scene_request(scene, NULL);
    struct table *tables[STANDARD_TABLE_COUNT];
    int64_t start = monotonic_ns();
    if (!pivot_compute(&request, standard_tables, STANDARD_TABLE_COUNT, tables, err))
        return false;
    for (size_t i = 0; i < STANDARD_TABLE_COUNT; i++)
        table_free(tables[i]);
    note_since(&bench->tables, start);
    return true;
}

/* From the whole run down to nanoseconds, with a pan at each step. */
static bool time_descent(struct bench *bench, struct scene scene, bool with_tables,
                         struct error *err)
{
    for (int64_t length = INT64_MAX; range_length(scene.window) < length;) {
        length = range_length(scene.window);
        struct scene panned = scene;
        scene_pan(&panned, length / 4);
        if (!time_frame(bench, &scene, err) || !time_frame(bench, &panned, err) ||
            (with_tables && !time_tables(bench, &scene, err)))
            return false;
        scene_zoom(&scene, true);
    }
    return true;
}

/* So few rows that each has lines for its call stack, and gaps for its messages. */
static bool time_stacks(struct bench *bench, struct scene scene, struct error *err)
{
    struct view_options options = scene.model->options;
    options.row_pattern = "0:*,1:*";
    const struct view_model *few = view_model_with_options(scene.model, &options);
    scene_set_model(&scene, few);
    scene_set_view(&scene, VIEW_RANK_THREAD);
    bench->frames.times.count = 0;
    bool ok = time_descent(bench, scene, false, err);
    print_timings("stacks", &bench->frames);
    results_free(&bench->results);
    view_model_unref(few);
    return ok;
}

static bool time_views(struct bench *bench, const struct view_model *view_model, int64_t start,
                       struct error *err)
{
    const struct trace *trace = view_model->trace;
    struct range run = {0, trace->span};
    struct scene scene = scene_new(view_model, run, trace->default_view, WIDTH, HEIGHT);
    scene.is_interactive = true;
    scene_settle(&scene);
    if (!frame_render(&scene, &bench->results, &bench->grid, err))
        return false;
    print_time("open", "first_frame", monotonic_ns() - start);

    for (enum view view = 0; view < VIEW_COUNT; view++) {
        for (size_t place = 0; place < PLACES && trace->rows[view].count > 0; place++) {
            scene_set_view(&scene, view);
            scene_go_to_time(&scene, range_edge(run, 2 * place + 1, 2 * PLACES));
            if (!time_descent(bench, scene, view == trace->default_view, err))
                return false;
        }
    }
    print_timings("frame", &bench->frames);
    print_timings("tables", &bench->tables);
    return time_stacks(bench, scene, err);
}

static bool time_trace(const char *path, struct error *err)
{
    static struct bench bench;
    struct buffer problems = {0};
    int64_t start = monotonic_ns();
    struct store *store =
        import_open(&(struct import_request){.paths = &path, .path_count = 1}, err);
    struct theme *theme = store ? theme_load(NULL, COLOURS_256, &problems, err) : NULL;
    struct view_model_request request = {.document = store ? document_new(store) : NULL,
                                         .theme = theme,
                                         .has_unicode = true,
                                         .title = path};
    const struct view_model *view_model = theme ? view_model_new(&request) : NULL;
    bool ok = view_model && time_views(&bench, view_model, start, err);

    results_free(&bench.results);
    grid_free(&bench.grid);
    free(bench.frames.times.items);
    free(bench.tables.times.items);
    view_model_unref(view_model);
    theme_unref(theme);
    buffer_free(&problems);
    document_unref(request.document);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: bench-frames TRACE\n", stderr);
        return 2;
    }
    term_caps_set_locale();
    struct error err;
    if (time_trace(argv[1], &err))
        return 0;
    fprintf(stderr, "bench-frames: %s\n", err.message);
    return 1;
}
