#include "layup/analysis/search.h"

#include "in_view.h"
#include "layup/store/running.h"

#include "layup/analysis/condition.h"

enum { CONDITION_LIMIT = 2 }; /* the search's, and the selection's */

struct search {
    struct analysis_request request;
    const struct trace *trace;
    enum search_scope scope;
    struct checker checkers[CONDITION_LIMIT];
    size_t checker_count;
    bool *kinds;          /* those that always match */
    bool *possible_kinds; /* those that may, within the scope */
    int64_t shortest;
    bool matches_running, needs_exclusive, needs_interval;
    struct store_reader *reader;
};

static void add_condition(struct search *search, const struct condition *condition)
{
    search->checkers[search->checker_count++] =
        (struct checker){.condition = condition, .reader = search->reader};
    search->shortest = MAX(search->shortest, condition->shortest);
    search->needs_exclusive |= condition->needs_exclusive;
    search->needs_interval |= condition->needs_interval;
    for (size_t i = 0; i < search->trace->kind_count; i++) {
        search->kinds[i] &= condition->sure_kinds[i];
        search->possible_kinds[i] &=
            search->scope == SEARCH_ALL ? condition->kinds[i] : search->kinds[i];
    }
}

struct search *search_new(const struct analysis_request *request, const char *text,
                          enum search_scope scope, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    const bool *hidden = request->selection.hidden_states;
    struct search *search = xcalloc(1, sizeof *search);
    *search = (struct search){.request = *request,
                              .trace = trace,
                              .scope = scope,
                              .kinds = xcalloc(trace->kind_count, sizeof(bool)),
                              .possible_kinds = xcalloc(trace->kind_count, sizeof(bool)),
                              .reader = store_take_reader(request->store, request->cancel)};
    for (size_t i = 0; i < trace->kind_count; i++)
        search->kinds[i] = search->possible_kinds[i] = !(hidden && hidden[trace->kinds[i].state]);
    add_condition(search, condition_new(trace, text, CONDITION_SEARCHES));
    if (request->selection.where)
        add_condition(search, condition_ref(request->selection.where));
    for (uint32_t i = 0; i < trace->kind_count; i++)
        search->matches_running |= search->possible_kinds[i] && trace_is_derived(trace, i);
    if (!is_cancelled(request->cancel) || fail_cancelled(err))
        return search;
    search_free(search);
    return NULL;
}

void search_free(struct search *search)
{
    if (!search)
        return;
    store_give_back(search->reader);
    for (size_t i = 0; i < search->checker_count; i++) {
        condition_unref(search->checkers[i].condition);
        checker_free(&search->checkers[i]);
    }
    free(search->kinds);
    free(search->possible_kinds);
    free(search);
}

static bool may_match_on(const struct search *search, uint32_t thread)
{
    for (size_t i = 0; i < search->checker_count; i++)
        if (!search->checkers[i].condition->threads[thread])
            return false;
    return true;
}

static bool has_shown_row(const struct search *search, uint32_t thread)
{
    return may_match_on(search, thread) &&
           thread_is_shown(search->trace, &search->request.selection, thread);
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

static bool is_match(struct walk *walk, const struct interval *interval)
{
    struct search *search = walk->search;
    bool fits = search->possible_kinds[interval->kind];
    for (size_t i = 0; fits && i < search->checker_count; i++) {
        search->checkers[i].err = walk->err;
        fits = checker_fits(&search->checkers[i], walk->track.thread, interval);
        walk->has_failed |= search->checkers[i].has_failed;
    }
    return fits;
}

static bool visit_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct walk *walk = context;
    for (const struct interval *at = intervals; at < intervals + count && !walk->has_failed; at++)
        if ((!walk->track.holds || walk->track.holds(&walk->track, at)) &&
            is_on_track(walk, at->kind) && is_match(walk, at))
            walk->take(walk, at);
    return !walk->has_failed;
}

static bool visit_instant(void *context, const struct instant *instant)
{
    struct walk *walk = context;
    bool shares_time = walk->instant.index && walk->instant.begin == instant->time;
    walk->instant =
        (struct interval){.begin = instant->time,
                          .end = instant->time,
                          .index = shares_time ? walk->instant.index + 1 : FIRST_INSTANT_INDEX,
                          .detail = instant->detail,
                          .kind = instant->kind};
    if (is_match(walk, &walk->instant))
        walk->take(walk, &walk->instant);
    return !walk->has_failed;
}

static bool walk_instants(struct walk *walk, struct range window)
{
    const struct search *search = walk->search;
    const struct selection *selection = &search->request.selection;
    uint32_t thread = walk->track.thread;
    if (search->scope == SEARCH_NAMES || search->needs_interval || walk->track.holds ||
        selection->view == VIEW_NODE_CPU || search->trace->threads[thread].instant_count == 0 ||
        !has_shown_row(search, thread))
        return true;
    walk->instant = (struct interval){0};
    return store_instants(search->reader, thread, window, visit_instant, walk, walk->err);
}

static bool walk_through(struct walk *walk, struct range window)
{
    struct search *search = walk->search;
    struct scan scan = {walk->track.thread, window, search->possible_kinds,
                        search->needs_exclusive ? EXCLUSIVE_WHOLE : EXCLUSIVE_UNWANTED,
                        search->shortest};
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
    return count == 0 || !may_match_on(search, track.thread) || take_census(&census);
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
