/* Paje: self-describing text, from SimGrid, StarPU and older EZTrace.
 *
 * Lines must take effect in order, so as much as possible is done before: scanning turns a plain
 * change of state into numbers, through what its thread has learnt from earlier blocks. Any other
 * line is split again when its turn comes.
 *
 * That takes the file to be in time order. Where it turns out not to be, and the order matters, the
 * import starts again and unordered.h reads it. */
#include "formats/blocks.h"
#include "formats/id_cache.h"
#include "unordered.h"

#include "layup/base/lines.h"

struct paje_file {
    struct input *input;
    atomic_bool *asks_again;
    struct grammar grammar;
    struct actions actions;
    uint64_t lines_settled;
    bool has_feeds;
};

struct scanned_line {
    const struct definition *definition; /* NULL unless the members from `time` on are known */
    int64_t time;
    uint32_t type, container, value; /* words */
    uint32_t start;
};

struct worker {
    struct paje_file *file;
    struct sink *sink;
    struct id_cache ids, words;
    ARRAY(const struct definition *) definitions; /* of plain changes of state, by id */
    struct marks marks;
    ARRAY(struct scanned_line) lines;
    struct text whole_lines;
    struct ended_states ended;
};

static size_t cut(const void *shared, struct text text)
{
    (void)shared;
    const char *end = memrchr(text.data, '\n', text.size);
    return end ? (size_t)(end - text.data) + 1 : 0;
}

static void *new_worker(void *shared, struct sink *sink)
{
    struct worker *worker = xmalloc(sizeof *worker);
    *worker = (struct worker){.file = shared, .sink = sink};
    return worker;
}

static void free_worker(void *context)
{
    struct worker *worker = context;
    id_cache_free(&worker->ids);
    id_cache_free(&worker->words);
    free(worker->definitions.items);
    marks_free(&worker->marks);
    free(worker->lines.items);
    ended_states_free(&worker->ended);
    free(worker);
}

static bool opens_state(const struct definition *definition)
{
    return definition->action == PUSH_STATE || definition->action == SET_STATE;
}

static bool is_plain_change(const struct definition *definition)
{
    const uint8_t *places = definition->places;
    return definition->action <= RESET_STATE && definition->extra_count == 0 && places[PART_TIME] &&
           places[PART_TYPE] && places[PART_CONTAINER] &&
           (places[PART_VALUE] || !opens_state(definition));
}

static void predigest(struct worker *worker, const struct line *line, struct scanned_line *scanned)
{
    uint32_t id = line->count ? id_cache_get(&worker->ids, line->values[0]) : NO_ID;
    const struct definition *definition = id == NO_ID ? NULL : worker->definitions.items[id];
    if (!definition || line->count < definition->value_count)
        return;
    const uint8_t *places = definition->places;
    scanned->type = id_cache_get(&worker->words, line->values[places[PART_TYPE]]);
    scanned->container = id_cache_get(&worker->words, line->values[places[PART_CONTAINER]]);
    if (opens_state(definition))
        scanned->value = id_cache_get(&worker->words, line->values[places[PART_VALUE]]);
    if (scanned->type != NO_ID && scanned->container != NO_ID && scanned->value != NO_ID &&
        parse_in_unit(line->values[places[PART_TIME]], worker->file->actions.unit, &scanned->time))
        scanned->definition = definition;
}

static void scan(void *context, const struct block *block)
{
    struct worker *worker = context;
    struct text text = block->text;
    /* A stream that broke off may have done so inside the last line's last value. */
    if (!block->is_last || input_problem(worker->file->input))
        text.size = cut(NULL, text);
    worker->whole_lines = text;
    worker->lines.count = 0;

    marks_find(&worker->marks, text, PAJE_MARKS);
    struct line line;
    for (size_t at = 0; at < text.size;) {
        ARRAY_PUSH(&worker->lines, (struct scanned_line){.start = (uint32_t)at});
        at = split_line(&worker->marks, text, at, &line);
        predigest(worker, &line, &worker->lines.items[worker->lines.count - 1]);
    }
}

static void remember(struct id_cache *cache, struct text key, uint32_t id)
{
    if (id != NO_ID && id_cache_get(cache, key) == NO_ID)
        id_cache_put(cache, key, id);
}

/* Lets this thread predigest such lines from now on. */
static void learn(struct worker *worker, uint32_t id, const struct line *line)
{
    static const enum part parts[] = {PART_TYPE, PART_CONTAINER, PART_VALUE};
    const struct definition *definition = worker->file->grammar.definitions.items[id];
    if (!is_plain_change(definition) || line->count < definition->value_count)
        return;
    while (worker->definitions.count <= id)
        ARRAY_PUSH(&worker->definitions, NULL);
    worker->definitions.items[id] = definition;

    remember(&worker->ids, line->values[0], id);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct text text = line->values[definition->places[parts[i]]];
        remember(&worker->words, text, entities_word(&worker->file->actions.entities, text));
    }
}

static void settle_text(struct worker *worker, size_t start, uint64_t number)
{
    struct grammar *grammar = &worker->file->grammar;
    struct line line;
    split_line(&worker->marks, worker->whole_lines, start, &line);
    uint32_t id;
    grammar_take(grammar, &line, &id);
    if (id == UNDEFINED_LINE)
        sink_warn(worker->sink, AT_LINE, number, "skipped a line that no %%EventDef describes");
    if (id >= UNDEFINED_LINE)
        return;
    actions_apply(&worker->file->actions, grammar->definitions.items[id], &line, number);
    learn(worker, id, &line);
}

/* False if the line needs more care after all. */
static bool settle_scanned(struct actions *actions, const struct scanned_line *line,
                           uint64_t number)
{
    if (!line->definition || line->definition->is_replaced)
        return false;
    const struct word *words = actions->entities.words.items;
    struct state_change change = {
        .action = line->definition->action,
        .container = words[line->container].container.index,
        .type = words[line->type].type.index,
        .time = line->time,
        .line = number,
    };
    if (change.container == NO_ID || change.type == NO_ID)
        return false;
    if (opens_state(line->definition))
        change.kind = entities_kind(&actions->entities, change.type, line->value);
    actions->last_time = MAX(actions->last_time, line->time);
    stacks_change(&actions->stacks, &change);
    return true;
}

static size_t settle(void *context, const struct block *block)
{
    struct worker *worker = context;
    struct paje_file *file = worker->file;
    file->actions.entities.sink = worker->sink;
    file->actions.stacks.ended = &worker->ended;

    bool goes_on = !sink_stopped(worker->sink);
    for (size_t i = 0; goes_on && i < worker->lines.count; i++) {
        const struct scanned_line *line = &worker->lines.items[i];
        uint64_t number = file->lines_settled + i + 1;
        if (settle_scanned(&file->actions, line, number))
            continue;
        settle_text(worker, line->start, number);
        goes_on = !sink_stopped(worker->sink);
    }
    if (file->actions.stacks.is_unordered && file->asks_again) {
        *file->asks_again = true;
        sink_stop_in_file(worker->sink, (struct error){ERROR_FAILED, "its lines must be sorted"});
    }
    file->lines_settled += worker->lines.count;
    return block->is_last ? block->text.size : worker->whole_lines.size;
}

static void emit(void *context, const struct block *block)
{
    (void)block;
    struct worker *worker = context;
    ended_states_write(&worker->ended, worker->sink);
}

/* The format states no unit. StarPU, known by its types, writes milliseconds. */
static struct unit unit_of(const struct reading *reading)
{
    if (unit_is_set(reading->options->unit))
        return reading->options->unit;
    struct text head = input_peek(reading->input, FORMAT_HEAD_SIZE);
    return text_find(head, "\"Memory Node\"") && text_find(head, "Worker") ? UNIT_MS : UNIT_S;
}

static bool start(void *state, const struct reading *reading, struct error *err)
{
    (void)err;
    struct paje_file *file = state;
    file->asks_again = reading->asks_again;
    file->actions.unit = unit_of(reading);
    file->actions.last_time = INT64_MIN;
    file->actions.entities.sink = reading->sinks[0];
    file->actions.stacks.entities = &file->actions.entities;
    entities_start(&file->actions.entities);
    /* Blocks are cut at line feeds, which a file with lone CRs lacks. */
    file->has_feeds = text_find(input_peek(reading->input, FORMAT_HEAD_SIZE), "\n");
    return file->has_feeds || !reading->place || fail(err, "it has no line feeds");
}

static bool advance(void *state, const struct reading *reading, struct error *err)
{
    static const struct block_parser parser = {cut, new_worker, free_worker, scan, settle, emit};
    struct paje_file *file = state;
    file->input = reading->input;
    if (file->has_feeds && !reading->asks_again &&
        !input_allow_rewind(file->input, reading->scratch_folder, err))
        return false;
    if (file->has_feeds && (reading->asks_again || is_in_time_order(reading, file->actions.unit)))
        return blocks_parse(reading, &parser, file, err);
    return apply_sorted(reading, &file->grammar, &file->actions, err);
}

static bool conclude(void *state, const struct reading *reading, struct error *err)
{
    (void)err;
    const struct actions *actions = &((struct paje_file *)state)->actions;
    sink_set_block(reading->sinks[0], UINT64_MAX);
    stacks_write_open(&actions->stacks, actions->last_time, reading->sinks[0]);
    return true;
}

static void release(void *state)
{
    struct paje_file *file = state;
    actions_free(&file->actions);
    grammar_free(&file->grammar);
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    for (struct text line; text_next_line(&head, &line);) {
        line = text_trim(line);
        if (line.size && line.data[0] != '#')
            return line.data[0] == '%' && text_starts(text_trim(text_after(line, 1)), "EventDef")
                       ? LIKE_SURELY
                       : LIKE_NOT;
    }
    return LIKE_NOT;
}

const struct format paje_format = {
    .name = "paje",
    .title = "Paje",
    .is_text = true,
    .recognise = recognise,
    .steps =
        &(const struct read_steps){sizeof(struct paje_file), start, advance, conclude, release},
};
