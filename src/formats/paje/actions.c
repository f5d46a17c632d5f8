#include "actions.h"

#include "layup/trace/attributes.h"

/* A line, with what most actions need of it. */
struct statement {
    const struct definition *definition;
    const struct line *line;
    uint64_t number;
    int64_t time;
    uint32_t type, container;
};

static struct text part_of(const struct statement *statement, enum part part)
{
    return value_at(statement->line, statement->definition->places[part]);
}

static void skip(struct actions *actions, const struct statement *statement, const char *why)
{
    sink_warn(actions->entities.sink, AT_LINE, statement->number, "skipped a line %s", why);
}

/* They last until the next use of the scratch buffer. */
static struct text attributes_of(struct actions *actions, const struct statement *statement)
{
    struct buffer *members = &actions->scratch;
    buffer_clear(members);
    for (size_t i = 0; i < statement->definition->extra_count; i++) {
        const struct extra_field *field = &statement->definition->extras[i];
        struct text name = text_of(field->name), value = value_at(statement->line, field->place);
        int64_t integer;
        double real;
        if (field->is_number && parse_integer(value, &integer))
            attributes_add_integer(members, name, integer);
        else if (field->is_number && parse_real(value, &real))
            attributes_add_real(members, name, real);
        else if (value.size && !(field->is_number && text_is(value, "NA")))
            attributes_add_text(members, name, value);
    }
    return buffer_text(members);
}

static uint32_t kind_named(struct actions *actions, uint32_t type, struct text value)
{
    uint32_t word = entities_word(&actions->entities, value);
    return word == NO_ID ? NO_ID : entities_kind(&actions->entities, type, word);
}

static void change_state(struct actions *actions, const struct statement *statement)
{
    struct state_change change = {
        .action = statement->definition->action,
        .container = statement->container,
        .type = statement->type,
        .time = statement->time,
        .line = statement->number,
    };
    if (change.action == PUSH_STATE || change.action == SET_STATE) {
        change.kind = kind_named(actions, change.type, part_of(statement, PART_VALUE));
        change.attributes = attributes_of(actions, statement);
    }
    if (change.kind != NO_ID)
        stacks_change(&actions->stacks, &change);
}

static void add_instant(struct actions *actions, const struct statement *statement)
{
    uint32_t kind = kind_named(actions, statement->type, part_of(statement, PART_VALUE));
    uint32_t thread = entities_thread(&actions->entities, statement->container);
    struct detail detail = {.attributes = attributes_of(actions, statement)};
    sink_instant(actions->entities.sink, thread, kind, statement->time, &detail);
}

static struct variable *variable_of(struct actions *actions, const struct statement *statement)
{
    uint64_t key = pair_key(statement->container, statement->type);
    uint32_t index = map_get(&actions->variables_by_owner, key);
    if (index != NO_ID)
        return &actions->variables.items[index];

    struct entities *entities = &actions->entities;
    const struct container *container = &entities->containers.items[statement->container];
    buffer_clear(&actions->scratch);
    if (container->rank == NO_RANK)
        buffer_printf(&actions->scratch, "%s ", container->name);
    buffer_add_string(&actions->scratch, entities->types.items[statement->type]);
    uint32_t counter =
        sink_counter(entities->sink, entities_process(entities, statement->container), NO_ID,
                     buffer_text(&actions->scratch));
    index = (uint32_t)actions->variables.count;
    ARRAY_PUSH(&actions->variables, (struct variable){.counter = counter, .latest = INT64_MIN});
    map_put(&actions->variables_by_owner, key, index);
    return &actions->variables.items[index];
}

static void change_variable(struct actions *actions, const struct statement *statement)
{
    double amount;
    if (!parse_real(part_of(statement, PART_VALUE), &amount)) {
        skip(actions, statement, "whose value is not a number");
        return;
    }
    struct variable *variable = variable_of(actions, statement);
    variable->went_back |= statement->time < variable->latest;
    variable->is_relative |= statement->definition->action != SET_VARIABLE;
    variable->latest = statement->time;
    actions->stacks.is_unordered |= variable->went_back && variable->is_relative;
    if (statement->definition->action == SET_VARIABLE)
        variable->value = amount;
    else
        variable->value += statement->definition->action == ADD_VARIABLE ? amount : -amount;
    sink_sample(actions->entities.sink, variable->counter, statement->time, variable->value);
}

/* SimGrid draws its network as links at time 0. Old versions mark them only by the name of their
 * type, such as "L1-HOST2-LINK4". */
static bool is_topology(const struct statement *statement, const char *type_name)
{
    return text_is(part_of(statement, PART_VALUE), "topology") ||
           (statement->time == 0 && (strstr(type_name, "-LINK") || strstr(type_name, "-HOST") ||
                                     strstr(type_name, "-ROUTER")));
}

static void add_link_size(const struct statement *statement, struct detail *detail)
{
    for (size_t i = 0; i < statement->definition->extra_count; i++) {
        const struct extra_field *field = &statement->definition->extras[i];
        int64_t bytes;
        if (text_is_any_case(text_of(field->name), "Size") &&
            parse_integer(value_at(statement->line, field->place), &bytes) && bytes >= 0)
            detail_set(detail, FIELD_BYTES, bytes);
    }
}

static void add_link_end(struct actions *actions, const struct statement *statement)
{
    struct entities *entities = &actions->entities;
    const char *type_name = entities->types.items[statement->type];
    if (is_topology(statement, type_name))
        return;
    uint32_t point = entities_container(entities, part_of(statement, PART_END_POINT));
    if (point == NO_ID) {
        actions->has_orphans = true;
        skip(actions, statement, "about a container that was never created");
        return;
    }
    /* StarPU's values are sizes, each of which would be a name of its own. */
    struct text value = part_of(statement, PART_VALUE);
    int64_t number;
    bool is_unnamed = !value.size || parse_integer(value, &number);
    uint32_t word = names_find(&entities->texts, value);
    if (is_unnamed && map_get(&entities->values_by_word, pair_key(statement->type, word)) == NO_ID)
        value = text_of(type_name);

    bool joins_ranks =
        entities_in_rank(entities, point) && !entities_in_rank(entities, statement->container);
    bool is_message = strstr(type_name, "MPI") || (joins_ranks && !strstr(type_name, "MIGRATE"));
    uint64_t scope =
        hash_number(pair_key(statement->type, statement->container), sink_file_key(entities->sink));
    struct arrow_end end = {
        .key = text_hash(part_of(statement, PART_KEY), scope),
        .role = statement->definition->action == START_LINK ? END_SEND : END_RECEIVE,
        .type = is_message ? ARROW_MESSAGE : ARROW_FLOW,
        .thread = entities_thread(entities, point),
        .time = statement->time,
    };
    end.kind = kind_named(actions, statement->type, value);
    add_link_size(statement, &end.detail);
    sink_arrow_end(entities->sink, &end);
}

static void apply_timed(struct actions *actions, const struct statement *statement)
{
    switch (statement->definition->action) {
    case CREATE_CONTAINER:
        actions->stacks.is_unordered |=
            actions->has_orphans && statement->time < actions->last_time;
        entities_create(&actions->entities, statement->container, statement->type,
                        part_of(statement, PART_ALIAS), part_of(statement, PART_NAME));
        break;
    case DESTROY_CONTAINER:
        stacks_destroy(&actions->stacks, statement->container, statement->time);
        break;
    case NEW_EVENT:
        add_instant(actions, statement);
        break;
    case SET_VARIABLE:
    case ADD_VARIABLE:
    case SUB_VARIABLE:
        change_variable(actions, statement);
        break;
    case START_LINK:
    case END_LINK:
        add_link_end(actions, statement);
        break;
    default:
        change_state(actions, statement);
    }
}

/* Extra fields may be missing from the end of a line, and so may a colour. */
static bool is_whole(const struct statement *statement)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        if (part != PART_COLOUR && statement->definition->places[part] >= statement->line->count)
            return false;
    return true;
}

/* Finds the time and the container. Returns why the line must be skipped, or NULL. */
static const char *locate(struct actions *actions, struct statement *statement)
{
    enum action action = statement->definition->action;
    if (!parse_in_unit(part_of(statement, PART_TIME), actions->unit, &statement->time))
        return "whose time is not a number";
    actions->last_time = MAX(actions->last_time, statement->time);

    struct text reference =
        part_of(statement, action == DESTROY_CONTAINER ? PART_NAME : PART_CONTAINER);
    statement->container = entities_container(&actions->entities, reference);
    if (statement->container != NO_ID)
        return NULL;
    /* Some writers call the root "/", or leave it out. */
    statement->container = 0;
    if (action == CREATE_CONTAINER || action == START_LINK || action == END_LINK)
        return NULL;
    actions->has_orphans = true;
    return "about a container that was never created";
}

void actions_apply(struct actions *actions, const struct definition *definition,
                   const struct line *line, uint64_t line_number)
{
    struct entities *entities = &actions->entities;
    struct statement statement = {.definition = definition, .line = line, .number = line_number};
    struct text alias = part_of(&statement, PART_ALIAS), name = part_of(&statement, PART_NAME);
    const char *fault = NULL;
    if (definition->action == UNKNOWN_ACTION) {
        fault = "of a kind that Paje does not have";
    } else if (definition->action == INCLUDE_FILE) {
        fault = "that includes another file; join the files into one";
    } else if (!is_whole(&statement)) {
        fault = "with too few values";
    } else if (definition->action == DEFINE_TYPE) {
        entities_define_type(entities, alias, name);
    } else {
        statement.type = entities_type(entities, part_of(&statement, PART_TYPE));
        if (statement.type == NO_ID)
            return;
        if (definition->action == DEFINE_VALUE)
            entities_define_value(entities, statement.type, alias, name,
                                  part_of(&statement, PART_COLOUR));
        else
            fault = locate(actions, &statement);
        if (definition->action != DEFINE_VALUE && !fault)
            apply_timed(actions, &statement);
    }
    if (fault)
        skip(actions, &statement, fault);
}

void actions_free(struct actions *actions)
{
    entities_free(&actions->entities);
    stacks_free(&actions->stacks);
    free(actions->variables.items);
    map_free(&actions->variables_by_owner);
    buffer_free(&actions->scratch);
}
