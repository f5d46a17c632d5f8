/* Questions about single intervals. */
#include "exclusive.h"

/* Whether a node may hold a wanted interval that begins in it (or, with `also_open`, overlaps it)
 * and is at least so long. */
static enum step look_for(struct walk *walk, const struct tree_node *node, const bool *kinds,
                          bool also_open, int64_t least_length)
{
    if (!node->sums_size || (!kinds && least_length == 0))
        return STEP_INTO;
    if (!walk_read_sums(walk, node))
        return STEP_FAIL;
    for (size_t i = 0; i < walk->reader->all_sums.count; i++) {
        const struct bin_sums *sums = &walk->reader->all_sums.items[i];
        if ((!kinds || kinds[sums->kind]) &&
            (also_open || (sums->count && sums->longest >= least_length)))
            return STEP_INTO;
    }
    return STEP_PAST;
}

struct scanning {
    const struct scan *scan;
    int64_t last_moment;
    bool has_started; /* the first chunk also gives the intervals carried into it */
    interval_visitor *visit;
    void *context;
};

static enum step scan_node(struct walk *walk, const struct tree_node *node)
{
    const struct scanning *scanning = walk->context;
    if (node->time.from > scanning->last_moment)
        return STEP_STOP;
    if (node->time.to < scanning->scan->window.from)
        return STEP_PAST;
    return look_for(walk, node, scanning->scan->kinds, !scanning->has_started,
                    scanning->scan->shortest);
}

/* What each interval had before the window, which only the first chunk's can have. */
static void find_exclusive_before(struct store_reader *reader, struct chunk *chunk, int64_t from)
{
    chunk_find_pieces(chunk);
    ARRAY_RESERVE(&reader->exclusive_before, chunk->intervals.count);
    chunk_exclusive_until(chunk, from, reader->exclusive_before.items);
}

static enum step scan_chunk(struct walk *walk, struct chunk *chunk)
{
    struct scanning *scanning = walk->context;
    struct store_reader *reader = walk->reader;
    const struct scan scan = *scanning->scan;
    bool is_first = !scanning->has_started, is_clipped = scan.exclusive == EXCLUSIVE_IN_WINDOW;
    scanning->has_started = true;
    chunk_find_depths(chunk);
    ARRAY_RESERVE(&reader->intervals, chunk->intervals.count);
    if (is_first && is_clipped)
        find_exclusive_before(reader, chunk, scan.window.from);

    size_t count = 0;
    for (size_t i = is_first ? 0 : chunk->carried; i < chunk->intervals.count; i++) {
        const struct interval *interval = &chunk->intervals.items[i];
        bool began_before = interval->begin < scan.window.from;
        if (interval->begin > scanning->last_moment)
            break;
        if ((began_before && interval->end <= scan.window.from) ||
            (scan.kinds && !scan.kinds[interval->kind]) ||
            interval->end - interval->begin < scan.shortest)
            continue;
        struct interval *out = &reader->intervals.items[count++];
        *out = *interval;
        out->exclusive = 0;
        if (scan.exclusive != EXCLUSIVE_UNWANTED &&
            !exclusive_until(walk, i, is_clipped ? scan.window.to : INT64_MAX, &out->exclusive))
            return STEP_FAIL;
        if (is_first && is_clipped && began_before)
            out->exclusive -= reader->exclusive_before.items[i];
    }
    return count == 0 || scanning->visit(scanning->context, reader->intervals.items, count)
               ? STEP_PAST
               : STEP_STOP;
}

static bool run_scan(struct store_reader *reader, struct scanning scanning, struct error *err)
{
    struct walk walk = {.reader = reader,
                        .thread = scanning.scan->thread,
                        .at_node = scan_node,
                        .at_chunk = scan_chunk,
                        .context = &scanning,
                        .err = err};
    return scanning.last_moment < scanning.scan->window.from || walk_tree(&walk);
}

bool store_scan(struct store_reader *reader, const struct scan *scan, interval_visitor *visit,
                void *context, struct error *err)
{
    struct scanning scanning = {.scan = scan,
                                .last_moment = reader_last_moment(reader, scan->window),
                                .visit = visit,
                                .context = context};
    return run_scan(reader, scanning, err);
}

static bool add_to_stack(void *context, const struct interval *intervals, size_t count)
{
    struct store_reader *reader = context;
    for (size_t i = 0; i < count; i++)
        if (intervals[i].end > intervals[i].begin)
            ARRAY_PUSH(&reader->stack, intervals[i]);
    return true;
}

bool store_stack_at(struct store_reader *reader, uint32_t thread, int64_t time,
                    const struct interval **stack, size_t *depth, struct error *err)
{
    struct scan scan = {thread, {time, time}, NULL, .exclusive = EXCLUSIVE_WHOLE};

    struct scanning scanning = {
        .scan = &scan, .last_moment = time, .visit = add_to_stack, .context = reader};
    reader->stack.count = 0;
    bool ok = run_scan(reader, scanning, err);
    *stack = reader->stack.items;
    *depth = reader->stack.count;
    return ok;
}

struct counting {
    int64_t time;
    uint64_t before;
};

static enum step count_node(struct walk *walk, const struct tree_node *node)
{
    struct counting *counting = walk->context;
    if (node->time.to >= counting->time)
        return STEP_INTO;
    counting->before += node->count;
    return STEP_PAST;
}

static enum step count_chunk(struct walk *walk, struct chunk *chunk)
{
    struct counting *counting = walk->context;
    for (size_t i = chunk->carried; i < chunk->intervals.count; i++)
        counting->before += chunk->intervals.items[i].begin < counting->time;
    return STEP_STOP;
}

bool store_index_at(struct store_reader *reader, uint32_t thread, int64_t time, uint64_t *index,
                    struct error *err)
{
    struct counting counting = {time, 0};
    struct walk walk = {.reader = reader,
                        .thread = thread,
                        .at_node = count_node,
                        .at_chunk = count_chunk,
                        .context = &counting,
                        .err = err};
    bool ok = walk_tree(&walk);
    *index = counting.before;
    return ok;
}

struct finding {
    uint64_t index;
    const bool *kinds;
    struct interval *interval;
    bool *found;
};

static enum step find_node(struct walk *walk, const struct tree_node *node)
{
    const struct finding *finding = walk->context;
    bool is_behind = walk->is_backward ? node->first_index > finding->index
                                       : node->first_index + node->count <= finding->index;
    return is_behind ? STEP_PAST : look_for(walk, node, finding->kinds, false, 0);
}

static enum step find_in_chunk(struct walk *walk, struct chunk *chunk)
{
    const struct finding *finding = walk->context;
    for (size_t i = chunk->carried; i < chunk->intervals.count; i++) {
        size_t place = walk->is_backward ? chunk->intervals.count - 1 - (i - chunk->carried) : i;
        const struct interval *interval = &chunk->intervals.items[place];
        bool is_behind =
            walk->is_backward ? interval->index > finding->index : interval->index < finding->index;
        if (is_behind || (finding->kinds && !finding->kinds[interval->kind]))
            continue;
        chunk_find_depths(chunk);
        *finding->interval = *interval;
        *finding->found = true;
        return exclusive_until(walk, place, INT64_MAX, &finding->interval->exclusive) ? STEP_STOP
                                                                                      : STEP_FAIL;
    }
    return STEP_PAST;
}

bool store_find(struct store_reader *reader, uint32_t thread, uint64_t index,
                enum direction direction, const bool *kinds, struct interval *interval, bool *found,
                struct error *err)
{
    struct finding finding = {index, kinds, interval, found};
    struct walk walk = {.reader = reader,
                        .thread = thread,
                        .is_backward = direction == BACKWARD,
                        .at_node = find_node,
                        .at_chunk = find_in_chunk,
                        .context = &finding,
                        .err = err};
    *found = false;
    return walk_tree(&walk);
}

struct contest {
    const bool *kinds;
    int64_t longest_begun; /* of the intervals that begin in the window */
    int64_t best_length;
    uint64_t best_index;
};

static bool note_longest_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums,
                                  size_t count)
{
    (void)bin;
    struct contest *contest = context;
    for (size_t i = 0; i < count; i++)
        if (all_sums[i].count && (!contest->kinds || contest->kinds[all_sums[i].kind]))
            contest->longest_begun = MAX(contest->longest_begun, all_sums[i].longest);
    return true;
}

static bool note_longest_interval(void *context, const struct interval *intervals, size_t count)
{
    struct contest *contest = context;
    for (size_t i = 0; i < count; i++) {
        if (intervals[i].end - intervals[i].begin > contest->best_length) {
            contest->best_length = intervals[i].end - intervals[i].begin;
            contest->best_index = intervals[i].index;
        }
    }
    return contest->best_length < contest->longest_begun;
}

bool store_longest(struct store_reader *reader, uint32_t thread, struct range window,
                   const bool *kinds, struct interval *interval, bool *found, struct error *err)
{
    /* The sums say how long the longest is; then only nodes with one that long are entered. */
    struct contest contest = {.kinds = kinds, .best_length = -1};
    *found = false;
    if (!store_bin_sums(reader, thread, window, 1, note_longest_bin_sums, &contest, err))
        return false;
    struct scan scan = {thread, window, kinds, EXCLUSIVE_UNWANTED, contest.longest_begun};
    return store_scan(reader, &scan, note_longest_interval, &contest, err) &&
           (contest.best_length < 0 ||
            store_find(reader, thread, contest.best_index, FORWARD, NULL, interval, found, err));
}
