/* Turns samples into intervals, within the stretches in which a thread runs its own code. Recorded
 * intervals keep their exact times.
 *
 * A sample stands for the time around it. Most stretches of a fine-grained program hold none, so a
 * short one borrows the latest sample that fell between the same two calls. */
#include "reader.h"

enum {
    /* How far a sample reaches each way, and how much time it may lend. A thread that shares its
     * cpu has fewer samples, but one that sleeps has none. */
    REACH = 2 * SAMPLE_PERIOD,
    CREDIT_LIMIT = 16 * REACH,
    SHORTEST_BORROWER = 50000,
    DEPTH_SHOWN = 64,
    START_UP_FRAMES = 3, /* _start, __libc_start_main and its helper; or clone and start_thread */
};

struct filling {
    struct recording_reader *reader;
    const struct recorded_thread *thread;
    const char *functions[DEPTH_SHOWN];
    int64_t begins[DEPTH_SHOWN], end;
    size_t depth;
};

/* Outermost first. It starts at main(), a thread's routine, or the body of a region or task. */
static size_t list_functions(const struct stacks *stacks, uint32_t leaf, const char **functions)
{
    const struct frame *frames[2 * DEPTH_SHOWN];
    size_t count = 0, depth = 0;
    bool is_in_region = false;
    for (uint32_t id = leaf; id != NO_ID && count < COUNT_OF(frames) && !is_in_region;) {
        const struct frame *frame = &stacks->frames.items[id];
        is_in_region =
            frame->role == MODULE_OPENMP && count && frames[count - 1]->role == MODULE_PROGRAM;
        if (frame->role == MODULE_OPENMP && !is_in_region)
            count = 0;
        else if (frame->role != MODULE_RECORDER && !is_in_region)
            frames[count++] = frame;
        id = frame->parent;
    }
    for (size_t i = MIN(count, START_UP_FRAMES); i > 0 && !is_in_region; i--)
        if (frames[count - i]->role == MODULE_LIBC && count > i) {
            count -= i;
            break;
        }
    while (count-- > 0)
        for (size_t i = 0; i < frames[count]->function_count && depth < DEPTH_SHOWN; i++)
            functions[depth++] = frames[count]->functions[i];
    return depth;
}

static void close_down_to(struct filling *filling, size_t depth)
{
    struct recording_reader *reader = filling->reader;
    for (; filling->depth > depth; filling->depth--) {
        size_t level = filling->depth - 1;
        buffer_clear(&reader->scratch);
        buffer_add_string(&reader->scratch, SAMPLED_PREFIX);
        buffer_add_string(&reader->scratch, filling->functions[level]);
        uint32_t kind = sink_named_kind(reader->sink, buffer_text(&reader->scratch),
                                        TEXT(SAMPLED_CATEGORY), filling->thread->cpu);
        sink_nested_interval(reader->sink, filling->thread->id, kind,
                             (struct range){filling->begins[level], filling->end},
                             filling->thread->depth + level, NULL);
    }
}

static void add_stack(struct filling *filling, uint32_t frame, struct range time)
{
    if (time.from >= time.to)
        return;
    const char *functions[DEPTH_SHOWN];
    size_t depth = list_functions(&filling->reader->stacks, frame, functions), same = 0;
    while (time.from == filling->end && same < MIN(depth, filling->depth) &&
           strcmp(functions[same], filling->functions[same]) == 0)
        same++;
    close_down_to(filling, same);
    for (; filling->depth < depth; filling->depth++) {
        filling->functions[filling->depth] = functions[filling->depth];
        filling->begins[filling->depth] = time.from;
    }
    filling->end = time.to;
}

static struct lender *lender_of(struct recording_reader *reader, uint64_t key)
{
    uint32_t place = map_get(&reader->lender_places, key);
    if (place == NO_ID) {
        place = (uint32_t)reader->lenders.count;
        map_put(&reader->lender_places, key, place);
        ARRAY_PUSH(&reader->lenders, (struct lender){NO_ID, 0});
    }
    return &reader->lenders.items[place];
}

void recording_find_samples(const struct recording_reader *reader, struct recorded_thread *thread)
{
    const struct stack_sample *samples = reader->stacks.samples.items;
    size_t bounds[2] = {0, 0};
    for (size_t k = 0; k < 2; k++)
        for (size_t high = reader->stacks.samples.count; bounds[k] < high;) {
            size_t middle = (bounds[k] + high) / 2;
            if (samples[middle].thread < thread->kernel_id + k)
                bounds[k] = middle + 1;
            else
                high = middle;
        }
    thread->next_sample = bounds[0];
    thread->sample_end = MAX(bounds[0], bounds[1]);
}

void recording_load_stacks(struct recording_reader *reader, const char *path)
{
    struct stacks *stacks = &reader->stacks;
    struct stack_sample *old = stacks->samples.items;
    memset(&stacks->samples, 0, sizeof stacks->samples);
    for (size_t i = 0; i < reader->threads.count; i++)
        for (size_t at = reader->threads.items[i].next_sample;
             at < reader->threads.items[i].sample_end; at++)
            ARRAY_PUSH(&stacks->samples, old[at]);
    free(old);
    recorded_stacks_load(stacks, path, reader->sink);
    reader->site_texts = NULL;
    for (size_t i = 0; i < reader->threads.count; i++)
        if (reader->threads.items[i].kernel_id)
            recording_find_samples(reader, &reader->threads.items[i]);
}

void recording_fill(struct recording_reader *reader, struct recorded_thread *thread,
                    struct range stretch, uint64_t next)
{
    const struct recorded_call *around = innermost_call(thread);
    const struct stack_sample *samples = reader->stacks.samples.items;
    if (!thread->sample_end ||
        !(around ? around->holds_code : thread->depth == 0 && thread->is_running))
        return;
    while (thread->next_sample < thread->sample_end &&
           samples[thread->next_sample].time < stretch.from)
        thread->next_sample++;
    size_t first = thread->next_sample, end = first;
    while (end < thread->sample_end && samples[end].time < stretch.to)
        end++;
    int64_t length = range_length(stretch);
    if (first == end && (length < SHORTEST_BORROWER || length > REACH))
        return;

    uint64_t key = hash_number(hash_number(thread->latest_call, thread->id),
                               hash_number(next, around ? around->site : 0));
    struct lender *lender = lender_of(reader, key);
    struct filling filling = {reader, thread, .end = -1};
    if (first == end && lender->credit > 0)
        add_stack(&filling, lender->frame, stretch);
    for (size_t i = first; i < end; i++) {
        int64_t time = samples[i].time;
        int64_t from = i == first ? stretch.from : (samples[i - 1].time + time) / 2;
        int64_t to = i + 1 == end ? stretch.to : (time + samples[i + 1].time) / 2;
        add_stack(&filling, samples[i].frame,
                  (struct range){MAX(from, time - REACH), MIN(to, time + REACH)});
        lender->frame = samples[i].frame;
    }
    close_down_to(&filling, 0);
    int64_t credit = lender->credit + (int64_t)(end - first) * REACH - length;
    lender->credit = CLAMP(credit, 0, CREDIT_LIMIT);
}

void recording_fill_to_end(struct recording_reader *reader, struct recorded_thread *thread)
{
    int64_t last = thread->sample_end > thread->next_sample
                       ? reader->stacks.samples.items[thread->sample_end - 1].time
                       : 0;
    if (last > thread->time)
        recording_fill(reader, thread, (struct range){thread->time, last + 1}, 0);
}
