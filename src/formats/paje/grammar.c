#include "grammar.h"

static const struct {
    const char *name;
    enum action action;
} action_names[] = {
    {"PajePushState", PUSH_STATE},
    {"PajeSetState", SET_STATE},
    {"PajePopState", POP_STATE},
    {"PajeResetState", RESET_STATE},
    {"PajeDefineContainerType", DEFINE_TYPE},
    {"PajeDefineStateType", DEFINE_TYPE},
    {"PajeDefineEventType", DEFINE_TYPE},
    {"PajeDefineVariableType", DEFINE_TYPE},
    {"PajeDefineLinkType", DEFINE_TYPE},
    {"PajeDefineEntityValue", DEFINE_VALUE},
    {"PajeCreateContainer", CREATE_CONTAINER},
    {"PajeDestroyContainer", DESTROY_CONTAINER},
    {"PajeNewEvent", NEW_EVENT},
    {"PajeSetVariable", SET_VARIABLE},
    {"PajeAddVariable", ADD_VARIABLE},
    {"PajeSubVariable", SUB_VARIABLE},
    {"PajeStartLink", START_LINK},
    {"PajeEndLink", END_LINK},
    {"PajeTraceFile", INCLUDE_FILE},
};

static const struct {
    const char *name;
    enum part part;
} part_names[] = {
    {"Time", PART_TIME},
    {"Type", PART_TYPE},
    {"ContainerType", PART_TYPE},
    {"EntityType", PART_TYPE},
    {"Container", PART_CONTAINER},
    {"Value", PART_VALUE},
    {"Alias", PART_ALIAS},
    {"Name", PART_NAME},
    {"Color", PART_COLOUR},
    {"StartContainer", PART_END_POINT},
    {"SourceContainer", PART_END_POINT},
    {"EndContainer", PART_END_POINT},
    {"DestContainer", PART_END_POINT},
    {"Key", PART_KEY},
};

/* Where the value that starts at `at`, just after a quote, ends. */
static size_t closing_quote(const struct marks *marks, struct text text, size_t at)
{
    for (at = marks_next(marks, at); at < text.size; at = marks_next(marks, at + 1))
        if (text.data[at] == '"' || text.data[at] == '\n')
            break;
    return at;
}

/* The usual line is short and has no quotes, and one window of marks splits it. Otherwise returns
 * 0. */
static inline size_t split_plain_line(const struct marks *marks, struct text text, size_t start,
                                      struct line *line)
{
    size_t count = 0, at = start;
    for (uint64_t window = marks_window(marks, start); window; window &= window - 1) {
        size_t end = start + (size_t)__builtin_ctzll(window);
        line->values[count] = (struct text){text.data + at, end - at};
        count += end > at;
        at = end + 1;
        if (end == text.size || text.data[end] == '"')
            break;
        if (text.data[end] == '\n') {
            line->count = count;
            return at;
        }
    }
    return 0;
}

size_t split_line(const struct marks *marks, struct text text, size_t at, struct line *line)
{
    size_t next = split_plain_line(marks, text, at, line);
    if (next)
        return next;

    size_t count = 0;
    for (bool is_over = false; !is_over;) {
        size_t end = marks_next(marks, at);
        bool is_quoted = end == at && text.data[at] == '"';
        if (is_quoted)
            end = closing_quote(marks, text, ++at);
        else
            while (end < text.size && text.data[end] == '"')
                end = marks_next(marks, end + 1);
        if ((end > at || is_quoted) && count < VALUE_LIMIT)
            line->values[count++] = (struct text){text.data + at, end - at};
        at = end + 1;
        is_over = at >= text.size || text.data[end] == '\n';
    }
    line->count = count;
    return MIN(at, text.size);
}

static void begin_definition(struct grammar *grammar, struct text name, struct text id)
{
    struct definition *definition = arena_allocate(&grammar->arena, 1, sizeof *definition);
    uint32_t index = names_add(&grammar->ids, id);
    definition->action = UNKNOWN_ACTION;
    definition->value_count = 1;
    for (size_t i = 0; i < COUNT_OF(action_names); i++)
        if (text_is_any_case(name, action_names[i].name))
            definition->action = action_names[i].action;

    grammar->unfinished = definition;
    if (index == grammar->definitions.count) {
        ARRAY_PUSH(&grammar->definitions, definition);
        return;
    }
    grammar->definitions.items[index]->is_replaced = true;
    grammar->definitions.items[index] = definition;
}

static void add_field(struct grammar *grammar, struct text name, struct text type)
{
    struct definition *definition = grammar->unfinished;
    uint8_t place = definition->value_count++;
    for (size_t i = 0; i < COUNT_OF(part_names); i++) {
        if (text_is_any_case(name, part_names[i].name) && !definition->places[part_names[i].part]) {
            definition->places[part_names[i].part] = place;
            return;
        }
    }
    definition->extras[definition->extra_count++] = (struct extra_field){
        arena_copy(&grammar->arena, name), place, text_is(type, "int") || text_is(type, "double")};
}

static void grammar_add(struct grammar *grammar, const struct line *line)
{
    /* The first word may follow the '%' with or without a blank. */
    bool is_apart = line->values[0].size == 1;
    struct text first = is_apart ? value_at(line, 1) : text_after(line->values[0], 1);
    struct text second = value_at(line, 1 + is_apart);

    if (text_is_any_case(first, "EventDef")) {
        begin_definition(grammar, second, value_at(line, 2 + is_apart));
        return;
    }
    if (text_is_any_case(first, "EndEventDef"))
        grammar->unfinished = NULL;
    else if (first.size && grammar->unfinished && grammar->unfinished->value_count < VALUE_LIMIT)
        add_field(grammar, first, second);
}

void grammar_take(struct grammar *grammar, const struct line *line, uint32_t *id)
{
    *id = NO_ID;
    if (line->count == 0 || text_starts(line->values[0], "#"))
        return;
    if (text_starts(line->values[0], "%")) {
        grammar_add(grammar, line);
        return;
    }
    grammar->unfinished = NULL; /* other threads may soon read it */
    *id = MIN(names_find(&grammar->ids, line->values[0]), UNDEFINED_LINE);
}

void grammar_free(struct grammar *grammar)
{
    names_free(&grammar->ids);
    free(grammar->definitions.items);
    arena_free(&grammar->arena);
}
