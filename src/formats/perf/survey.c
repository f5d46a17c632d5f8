#include "survey.h"

#include "layup/base/lines.h"

enum { SURVEY_SIZE = 16 << 20, TITLE_LINES_LIMIT = 4 };
enum { USUAL_PERIOD = 250000 }; /* of perf's default rate */

struct census {
    size_t heads[EVENT_CLOCK + 1];
    size_t frames, others;
    bool mentions_scheduler;
};

/* Perf pads an address to 16 places, which tells a frame from other text that begins with a number.
 * `rest` is the part of the line that may be one. */
static bool holds_frame(struct text line, struct text rest)
{
    enum { ADDRESS_WIDTH = 16 };
    struct sample_frame frame;
    rest = text_trim(rest);
    if (!perf_parse_frame(rest, &frame))
        return false;
    size_t width = 0;
    while (width < rest.size && rest.data[width] > ' ')
        width++;
    for (const char *at = rest.data; at > line.data && at[-1] == ' '; at--)
        width++;
    return width >= ADDRESS_WIDTH;
}

/* Without -g and without the time. */
static bool is_timeless_sample(struct text line)
{
    return text_ends(line, ")") && (text_find(line, " cpu-clock:") || text_find(line, " cycles:"));
}

static struct census take_census(struct text text)
{
    struct census census = {0};
    size_t heads = 0;
    for (struct text line; text_next_line(&text, &line);) {
        struct sample_head head;
        if (text_starts(line, "```") || memchr(line.data, '\0', line.size) ||
            text_starts(line, "# tracer:"))
            return (struct census){0};
        if (text_trim(line).size == 0 || line.data[0] == '#')
            continue;
        if (line.data[0] != '\t' && perf_parse_head(line, &head)) {
            census.heads[perf_event_sort(&head)]++;
            census.frames += holds_frame(line, head.rest);
            heads++;
        } else if ((line.data[0] == '\t' && holds_frame(line, line)) || is_timeless_sample(line)) {
            census.frames++;
        } else if (!heads ||
                   !strchr(" \t", line.data[0])) { /* else source, or a frame that was edited */
            census.others++;
        }
        census.mentions_scheduler |= line.data[0] != '\t' && text_find(line, "sched_switch");
        if (heads + census.frames == 0 && census.others > TITLE_LINES_LIMIT)
            break;
    }
    return census;
}

/* The scheduler's events have the same heads, so the events decide: by majority, if there are both.
 */
enum likeness perf_recognise(struct text head, const struct read_options *options)
{
    (void)options;
    struct census census = take_census(head);
    const size_t *heads = census.heads;
    size_t named = heads[EVENT_INSTRUCTIONS] + heads[EVENT_CYCLES] + heads[EVENT_CLOCK];
    size_t doubtful = heads[EVENT_UNNAMED] + heads[EVENT_UNEVEN];
    if (named)
        return census.others <= 2 * named + census.frames &&
                       (!census.mentions_scheduler || named > heads[EVENT_TRACEPOINT])
                   ? LIKE_SURELY
                   : LIKE_NOT;
    if (census.mentions_scheduler || heads[EVENT_TRACEPOINT] > doubtful)
        return LIKE_NOT;
    if (doubtful)
        return census.frames > census.others ? LIKE_SURELY : LIKE_NOT;
    return census.frames > census.others || heads[EVENT_RECORD] > census.others ? LIKE_MAYBE
                                                                                : LIKE_NOT;
}

static bool next_head(struct text *text, struct sample_head *head)
{
    for (struct text line; text_next_line(text, &line);)
        if (line.size && line.data[0] != '\t' && line.data[0] != '#' && perf_parse_head(line, head))
            return true;
    return false;
}

/* Returns whether its samples give their own periods. */
static bool choose_event(struct text text, struct sampling *sampling)
{
    struct sample_head head;
    while (sampling->sort != EVENT_CLOCK && next_head(&text, &head)) {
        enum event_sort sort = perf_event_sort(&head);
        if (sort <= sampling->sort)
            continue;
        sampling->sort = sort;
        sampling->period = head.period;
        buffer_clear(&sampling->event);
        buffer_add_text(&sampling->event, perf_plain_event(head.event));
    }
    return sampling->sort == EVENT_CLOCK && sampling->period;
}

static int compare_steps(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Between successive samples of a thread; 0 if none has two. */
static int64_t median_step(struct text text, struct text event)
{
    struct map places = {0};
    ARRAY(int64_t) latest = {0}, steps = {0};
    for (struct sample_head head; next_head(&text, &head);) {
        if (head.tid == 0 || !text_equal(perf_plain_event(head.event), event) ||
            perf_event_sort(&head) <= EVENT_TRACEPOINT)
            continue;
        uint64_t key = head.tid < 0 ? text_hash(head.name, 0) : (uint64_t)head.tid;
        uint32_t place = map_get(&places, key);
        if (place >= latest.count) {
            map_put(&places, key, (uint32_t)latest.count);
            ARRAY_PUSH(&latest, head.time);
        } else if (head.time > latest.items[place]) {
            ARRAY_PUSH(&steps, head.time - latest.items[place]);
            latest.items[place] = head.time;
        }
    }
    ARRAY_SORT(&steps, compare_steps);
    int64_t median = steps.count ? steps.items[(steps.count - 1) / 2] : 0;
    map_free(&places);
    free(latest.items);
    free(steps.items);
    return median;
}

bool perf_survey(struct input *input, struct sink *sink, struct sampling *sampling,
                 struct error *err)
{
    *sampling = (struct sampling){0};
    if (choose_event(input_peek(input, FORMAT_HEAD_SIZE), sampling))
        return true;
    struct text start = input_peek(input, SURVEY_SIZE);
    sampling->sort = EVENT_RECORD;
    if (choose_event(start, sampling))
        return true;
    if (sampling->sort == EVENT_RECORD)
        return fail(err, "no sample has the time field, so there is no timeline; print them with "
                         "`perf script --ns -F +time`");
    if (sampling->sort <= EVENT_UNEVEN)
        return fail(err,
                    "the samples are of %.60s, which does not come evenly in time; record with "
                    "`perf record -g -e cpu-clock`",
                    buffer_string(&sampling->event));
    sampling->period = median_step(start, buffer_text(&sampling->event));
    if (!sampling->period) {
        sampling->period = USUAL_PERIOD;
        sink_warn(sink, AT_NOWHERE, 0,
                  "guessed perf's usual rate, since no thread has two samples");
    }
    return true;
}
