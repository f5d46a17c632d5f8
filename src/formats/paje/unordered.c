#include "unordered.h"

#include "formats/line_reading.h"
#include "formats/sorter.h"

enum { ENDED_AT_ONCE = 1 << 12 };

struct walk {
    struct lines lines;
    struct grammar *grammar;
    struct sink *sink;
    struct actions *actions; /* NULL while the order is only checked */
    struct marks marks;
    struct line line; /* the latest, split */
};

/* The check of order needs only a line's id and time, which nearly always come first. */
static bool split_head(struct walk *walk, struct text text)
{
    struct text id = text_split(&text, ' '), time = text_split(&text, ' ');
    uint32_t index = names_find(&walk->grammar->ids, id);
    walk->line.values[0] = id;
    walk->line.values[1] = time;
    walk->line.count = 2;
    return index != NO_ID && walk->grammar->definitions.items[index]->places[PART_TIME] == 1 &&
           time.size > 0 && is_digit(*time.data) && !memchr(time.data, '\t', time.size);
}

static void split(struct walk *walk, struct text text)
{
    if (!walk->actions && split_head(walk, text))
        return;
    marks_find(&walk->marks, text, PAJE_MARKS);
    split_line(&walk->marks, text, 0, &walk->line);
}

static const struct definition *definition_of(const struct timed_line *timed)
{
    return timed->definition;
}

/* Goes to the next line that a definition describes. Its time is left to the caller. */
static bool next_line(struct walk *walk, struct timed_line *timed)
{
    struct lines *lines = &walk->lines;
    while (!sink_stopped(walk->sink) && lines_next(lines, &timed->text)) {
        /* A stream that broke off may have done so inside the last line's last value. */
        if (timed->text.size == 0 || (lines->unended && input_problem(lines->input)))
            continue;
        split(walk, timed->text);
        uint32_t id;
        grammar_take(walk->grammar, &walk->line, &id);
        if (id == UNDEFINED_LINE && walk->actions)
            sink_warn(walk->sink, AT_LINE, lines->number,
                      "skipped a line that no %%EventDef describes");
        if (id < walk->grammar->definitions.count) {
            timed->definition = walk->grammar->definitions.items[id];
            timed->number = lines->number;
            return true;
        }
    }
    return false;
}

static bool find_time(const struct walk *walk, struct unit unit, struct timed_line *timed)
{
    return parse_in_unit(value_at(&walk->line, definition_of(timed)->places[PART_TIME]), unit,
                         &timed->time);
}

bool is_in_time_order(const struct reading *reading, struct unit unit)
{
    struct grammar grammar = {0};
    struct walk walk = {{.input = reading->input}, &grammar, .sink = reading->sinks[0]};
    struct timed_line timed;
    bool is_ordered = true, is_stream = !input_can_seek(reading->input);
    size_t containers = 0;
    for (int64_t latest = INT64_MIN; (is_ordered || is_stream) && next_line(&walk, &timed);) {
        if (find_time(&walk, unit, &timed)) {
            is_ordered &= timed.time >= latest;
            latest = timed.time;
        }
        containers += definition_of(&timed)->action == CREATE_CONTAINER;
        if (containers > THREAD_LIMIT)
            sink_stop_at_limit(walk.sink, THREAD_LIMIT, "containers");
    }
    walk.lines.too_long &= is_stream; /* a file is read past that line again */
    lines_finish(&walk.lines, walk.sink);
    marks_free(&walk.marks);
    grammar_free(&grammar);
    input_rewind(reading->input);
    return is_ordered;
}

/* A new container is made at once, so that no line is lost for coming before its creation. */
static bool creates_new_container(const struct walk *walk, const struct definition *definition)
{
    const uint8_t *places = definition->places;
    struct text reference =
        value_at(&walk->line, places[places[PART_ALIAS] ? PART_ALIAS : PART_NAME]);
    struct text parent = value_at(&walk->line, places[PART_CONTAINER]);
    const struct entities *entities = &walk->actions->entities;
    return definition->action == CREATE_CONTAINER &&
           entities_container(entities, reference) == NO_ID &&
           (entities_container(entities, parent) != NO_ID || !parent.size || text_is(parent, "/"));
}

static bool apply_line(void *context, const struct timed_line *timed)
{
    struct walk *walk = context;
    struct ended_states *ended = walk->actions->stacks.ended;
    split(walk, timed->text);
    actions_apply(walk->actions, timed->definition, &walk->line, timed->number);
    if (ended->states.count >= ENDED_AT_ONCE)
        ended_states_write(ended, walk->sink);
    return !sink_stopped(walk->sink);
}

bool apply_sorted(const struct reading *reading, struct grammar *grammar, struct actions *actions,
                  struct error *err)
{
    struct walk walk = {{.input = reading->input}, grammar, reading->sinks[0], .actions = actions};
    struct sorter sorter = {.folder = reading->scratch_folder, .fd = -1};
    struct ended_states ended = {0};
    actions->stacks.ended = &ended;
    bool ok = true;
    for (struct timed_line timed; ok && next_line(&walk, &timed);) {
        if (find_time(&walk, actions->unit, &timed) &&
            !creates_new_container(&walk, timed.definition))
            ok = sorter_add(&sorter, timed, err);
        else
            actions_apply(actions, timed.definition, &walk.line, timed.number);
    }
    lines_finish(&walk.lines, walk.sink);
    ok = ok && sorter_drain(&sorter, apply_line, &walk, err);
    ended_states_write(&ended, walk.sink);
    ended_states_free(&ended);
    actions->stacks.ended = NULL;
    sorter_free(&sorter);
    marks_free(&walk.marks);
    return ok;
}
