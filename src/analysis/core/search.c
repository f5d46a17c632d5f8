#include "layup/analysis/search.h"

#include "in_view.h"
#include "layup/store/running.h"

#include "pattern.h"

struct search {
    struct analysis_request request;
    const struct trace *trace;
    enum search_scope scope;
    struct pattern pattern;
    bool *kinds; /* those that match by name */
    bool matches_running;
    struct store_reader *reader;
};

static bool match_names(struct search *search, struct error *err)
{
    const struct trace *trace = search->trace;
    const bool *hidden = search->request.selection.hidden_states;
    bool *states = xcalloc(trace->state_count, sizeof *states);
    search->kinds = xcalloc(trace->kind_count, sizeof *search->kinds);
    bool ok = true;
    for (size_t i = 0; ok && i < trace->state_count; i++) {
        states[i] = !(hidden && hidden[i]) && pattern_fits(&search->pattern, trace->states[i].name);
        ok = !is_cancelled(search->request.cancel) || fail_cancelled(err);
    }
    for (size_t i = 0; ok && i < trace->kind_count; i++) {
        search->kinds[i] = states[trace->kinds[i].state];
        search->matches_running |= search->kinds[i] && trace_is_derived(trace, (uint32_t)i);
    }
    free(states);
    return ok;
}

struct search *search_new(const struct analysis_request *request, const char *text,
                          enum search_scope scope, struct error *err)
{
    struct search *search = xcalloc(1, sizeof *search);
    *search =
        (struct search){.request = *request, .trace = store_trace(request->store), .scope = scope};
    pattern_start(&search->pattern, text);
    search->reader = store_take_reader(request->store, request->cancel);
    if (match_names(search, err))
        return search;
    search_free(search);
    return NULL;
}

void search_free(struct search *search)
{
    if (!search)
        return;
    store_give_back(search->reader);
    pattern_free(&search->pattern);
    free(search->kinds);
    free(search);
}

static bool has_shown_row(const struct search *search, uint32_t thread)
{
    return thread_is_shown(search->trace, &search->request.selection, thread);
}

static bool is_shown(const struct search *search, uint32_t thread, uint32_t kind)
{
    return selection_includes(search->trace, &search->request.selection, thread, kind);
}

/* ---- Reading intervals and instants one by one ---- */

/* The first member of what `take` is given. */
struct walk {
    struct search *search;
    struct track track;
    void (*take)(struct walk *walk, const struct interval *match);
    struct interval instant; /* the latest */
    struct error *err;
    bool has_failed;
};

static bool is_on_track(const struct walk *walk, uint32_t kind)
{
    int32_t cpu = walk->track.cpu;
    return (cpu == NO_CPU || walk->search->trace->kinds[kind].cpu == cpu) &&
           is_shown(walk->search, walk->track.thread, kind);
}

static bool matches_detail(struct walk *walk, const struct interval *interval)
{
    struct pattern *pattern = &walk->search->pattern;
    struct detail detail;
    if (interval->detail == 0)
        return false;
    walk->has_failed = !store_detail(walk->search->reader, walk->track.thread, interval->detail,
                                     &detail, walk->err);
    return !walk->has_failed && pattern_fits_detail(pattern, &detail);
}

static bool visit_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct walk *walk = context;
    for (const struct interval *at = intervals; at < intervals + count && !walk->has_failed; at++)
        if ((!walk->track.holds || walk->track.holds(&walk->track, at)) &&
            is_on_track(walk, at->kind) &&
            (walk->search->kinds[at->kind] || matches_detail(walk, at)))
            walk->take(walk, at);
    return !walk->has_failed;
}

static bool visit_instant(void *context, const struct instant *instant)
{
    struct walk *walk = context;
    const struct search *search = walk->search;
    const bool *hidden = search->request.selection.hidden_states;
    bool shares_time = walk->instant.index && walk->instant.begin == instant->time;
    walk->instant =
        (struct interval){.begin = instant->time,
                          .end = instant->time,
                          .index = shares_time ? walk->instant.index + 1 : FIRST_INSTANT_INDEX,
                          .detail = instant->detail,
                          .kind = instant->kind};
    if (!(hidden && hidden[trace_state_of(search->trace, instant->kind)]) &&
        (search->kinds[instant->kind] || matches_detail(walk, &walk->instant)))
        walk->take(walk, &walk->instant);
    return !walk->has_failed;
}

static bool walk_instants(struct walk *walk, struct range window)
{
    const struct search *search = walk->search;
    const struct selection *selection = &search->request.selection;
    uint32_t thread = walk->track.thread;
    if (search->scope == SEARCH_NAMES || walk->track.holds || selection->view == VIEW_NODE_CPU ||
        search->trace->threads[thread].instant_count == 0 || !has_shown_row(search, thread))
        return true;
    walk->instant = (struct interval){0};
    return store_instants(search->reader, thread, window, visit_instant, walk, walk->err);
}

static bool walk_through(struct walk *walk, struct range window)
{
    struct search *search = walk->search;
    struct scan scan = {walk->track.thread, window,
                        search->scope == SEARCH_NAMES ? search->kinds : NULL,
                        .exclusive = EXCLUSIVE_UNWANTED};
    bool has_intervals = scan.thread < search->trace->thread_count;
    return (!has_intervals ||
            store_scan(search->reader, &scan, visit_intervals, walk, walk->err)) &&
           !walk->has_failed &&
           (!has_intervals || !search->matches_running ||
            store_scan_running(search->reader, scan.thread, window, visit_intervals, walk,
                               walk->err)) &&
           walk_instants(walk, window) && !walk->has_failed;
}

/* Those without intervals may have instants. */
static size_t count_threads(const struct search *search)
{
    return search->scope == SEARCH_ALL ? search->trace->all_thread_count
                                       : search->trace->thread_count;
}

static struct range all_time(const struct search *search)
{
    return (struct range){search->trace->extent.from, search->trace->extent.to + 1};
}

static struct track whole_thread(uint32_t thread)
{
    return (struct track){.thread = thread, .cpu = NO_CPU};
}

/* ---- Counts and cells ---- */

struct census {
    struct walk walk;
    struct range window;
    struct search_cell *cells;
    size_t cell_count;
    uint64_t matches;
};

/* The last cell whose edge is not after the time. */
static size_t cell_at(const struct census *census, int64_t time)
{
    struct range window = census->window;
    int64_t offset = CLAMP(time, window.from, window.to - 1) - window.from;
    return (size_t)(-scale_down(-offset - 1, (int64_t)census->cell_count, range_length(window)) -
                    1);
}

static void mark_interval(struct walk *walk, const struct interval *match)
{
    struct census *census = (struct census *)walk;
    size_t last = cell_at(census, MAX(match->begin, match->end - 1));
    for (size_t i = cell_at(census, match->begin); i <= last; i++) {
        int64_t from = range_edge(census->window, i, census->cell_count);
        int64_t to = range_edge(census->window, i + 1, census->cell_count);
        struct search_cell *cell = &census->cells[i];
        cell->has_match = true;
        cell->covered = sum_add(cell->covered, MIN(to, match->end) - MAX(from, match->begin));
    }
    census->matches++;
}

static bool mark_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    struct census *census = context;
    struct search_cell *cell = &census->cells[bin];
    for (const struct bin_sums *at = all_sums; at < all_sums + count; at++) {
        if (!census->walk.search->kinds[at->kind] || !is_on_track(&census->walk, at->kind))
            continue;
        cell->has_match = true;
        cell->covered = sum_add(cell->covered, at->inclusive);
        census->matches += (uint64_t)at->count;
    }
    return true;
}

/* Tallies know neither attributes nor depths. */
static bool take_census(struct census *census)
{
    struct walk *walk = &census->walk;
    walk->take = mark_interval;
    if (walk->search->scope == SEARCH_ALL || walk->track.holds)
        return walk_through(walk, census->window);
    return store_sums_with_running(walk->search->reader, walk->track.thread, census->window,
                                   census->cell_count, mark_bin_sums, census, walk->err);
}

bool search_cells(struct search *search, struct track track, struct search_cell *cells,
                  size_t count, struct error *err)
{
    struct census census = {.walk = {.search = search, .track = track, .err = err},
                            .window = search->request.selection.window,
                            .cells = cells,
                            .cell_count = count};
    return count == 0 || take_census(&census);
}

bool search_count(struct search *search, uint64_t *count, struct error *err)
{
    struct search_cell cell = {0};
    struct census census = {.walk = {.search = search, .err = err},
                            .window = all_time(search),
                            .cells = &cell,
                            .cell_count = 1};
    bool ok = true;
    for (uint32_t thread = 0; ok && thread < count_threads(search); thread++) {
        census.walk.track = whole_thread(thread);
        ok = !has_shown_row(search, thread) || take_census(&census);
    }
    *count = census.matches;
    return ok;
}

/* ---- Steps ---- */

struct step {
    struct walk walk;
    struct search_place from;
    enum direction direction;
    struct hit *best;
};

static int compare_places(struct search_place a, struct search_place b)
{
    if (a.time != b.time)
        return COMPARE(a.time, b.time);
    return a.thread != b.thread ? COMPARE(a.thread, b.thread) : COMPARE(a.index, b.index);
}

static bool is_ahead(const struct step *step, const struct hit *hit)
{
    return compare_places(place_of_hit(hit), step->from) == step->direction;
}

static void offer(struct walk *walk, const struct interval *match)
{
    struct step *step = (struct step *)walk;
    struct hit hit = {true, walk->track.thread, *match};
    if (is_ahead(step, &hit) &&
        (!step->best->is_found ||
         compare_places(place_of_hit(step->best), place_of_hit(&hit)) == step->direction))
        *step->best = hit;
}

static bool step_by_name(struct step *step, uint32_t thread)
{
    struct search *search = step->walk.search;
    bool is_back = step->direction == BACKWARD;
    uint64_t index;
    if (!store_index_at(search->reader, thread, step->from.time + is_back, &index, step->walk.err))
        return false;
    uint64_t count = search->trace->threads[thread].interval_count;
    step->walk.track = whole_thread(thread);
    for (int64_t at = (int64_t)index - is_back; at >= 0 && (uint64_t)at < count;) {
        struct hit hit = {.thread = thread};
        if (!store_find(search->reader, thread, (uint64_t)at, step->direction, search->kinds,
                        &hit.interval, &hit.is_found, step->walk.err))
            return false;
        if (!hit.is_found)
            break;
        if (is_ahead(step, &hit) && is_shown(search, thread, hit.interval.kind)) {
            offer(&step->walk, &hit.interval);
            break;
        }
        at = (int64_t)hit.interval.index + step->direction;
    }
    return true;
}

/* Reads all threads through ever longer slices of time, so that the cost follows the distance to
 * the match. */
static bool step_by_reading(struct step *step)
{
    enum { FIRST_SLICES = 4096, GROWTH = 4 };
    struct range all = all_time(step->walk.search);
    bool is_back = step->direction == BACKWARD;
    int64_t edge = CLAMP(step->from.time + is_back, all.from, all.to);
    for (int64_t length = range_length(all) / FIRST_SLICES + 1;;
         length = MIN(length, range_length(all) / GROWTH + 1) * GROWTH) {
        int64_t limit = is_back ? all.from : all.to;
        if (step->best->is_found)
            limit = step->best->interval.begin + !is_back;
        if (is_back ? edge <= limit : edge >= limit)
            return true;
        struct range slice = is_back ? (struct range){edge - MIN(length, edge - limit), edge}
                                     : (struct range){edge, edge + MIN(length, limit - edge)};
        for (uint32_t thread = 0; thread < count_threads(step->walk.search); thread++) {
            step->walk.track = whole_thread(thread);
            if (has_shown_row(step->walk.search, thread) && !walk_through(&step->walk, slice))
                return false;
        }
        edge = is_back ? slice.from : slice.to;
    }
}

static bool step_once(struct step *step)
{
    const struct search *search = step->walk.search;
    for (uint32_t thread = 0; thread < search->trace->thread_count; thread++)
        if (has_shown_row(search, thread) && !step_by_name(step, thread))
            return false;
    return search->scope == SEARCH_NAMES || step_by_reading(step);
}

bool search_step(struct search *search, struct search_place from, enum direction direction,
                 struct hit *hit, bool *has_wrapped, struct error *err)
{
    struct step step = {{.search = search, .take = offer, .err = err}, from, direction, hit};
    *hit = (struct hit){0};
    if (!step_once(&step))
        return false;
    *has_wrapped = !hit->is_found;
    struct range all = all_time(search);
    step.from = (struct search_place){direction == FORWARD ? all.from : all.to, -1, 0};
    return hit->is_found || step_once(&step);
}
