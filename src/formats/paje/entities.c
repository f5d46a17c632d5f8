#include "entities.h"

uint32_t entities_word(struct entities *entities, struct text text)
{
    static const struct word unused = {{NO_ID, false}, {NO_ID, false}, NO_ID, 0};
    size_t most_defined = MAX(entities->types.count, entities->values.count);
    if (MAX(entities->words.count, most_defined) > STATE_LIMIT) {
        sink_stop_at_limit(entities->sink, STATE_LIMIT, "names and aliases");
        return NO_ID;
    }
    ARRAY_RESERVE(&entities->words, entities->words.count + 1);
    uint32_t word = names_add(&entities->texts, text);
    if (word == entities->words.count)
        entities->words.items[entities->words.count++] = unused;
    return word;
}

/* The two words for something new. Either stands in for the other. */
struct naming {
    uint32_t alias, name;
    const char *text;
};

static bool find_naming(struct entities *entities, struct text alias, struct text name,
                        struct naming *naming)
{
    naming->alias = entities_word(entities, alias.size ? alias : name);
    naming->name = entities_word(entities, name.size ? name : alias);
    if (naming->alias == NO_ID || naming->name == NO_ID)
        return false;
    naming->text = entities->texts.texts.items[naming->name].data;
    return true;
}

static void bind_both(struct binding *alias, struct binding *name, size_t index)
{
    if (!name->is_alias)
        name->index = (uint32_t)index;
    *alias = (struct binding){(uint32_t)index, true};
}

void entities_define_type(struct entities *entities, struct text alias, struct text name)
{
    struct naming naming;
    if (!find_naming(entities, alias, name, &naming))
        return;
    ARRAY_PUSH(&entities->types, naming.text);
    struct word *words = entities->words.items;
    bind_both(&words[naming.alias].type, &words[naming.name].type, entities->types.count - 1);
}

uint32_t entities_type(struct entities *entities, struct text reference)
{
    uint32_t word = entities_word(entities, reference);
    if (word == NO_ID)
        return NO_ID;
    if (entities->words.items[word].type.index == NO_ID)
        entities_define_type(entities, reference, reference);
    return entities->words.items[word].type.index;
}

/* ---- Values ---- */

/* Red, green and blue from 0 to 1. */
static uint32_t parse_colour(struct text text)
{
    char separator = text_find(text, " ") ? ' ' : ',';
    uint32_t colour = 0;
    for (int i = 0; i < 3; i++) {
        text = text_trim(text);
        struct text digits = text_split(&text, separator);
        digits.size -= text_ends(digits, ",");
        double share;
        if (!parse_real(digits, &share) || share < 0 || share > 1)
            return NO_COLOUR;
        colour = colour << 8 | (uint32_t)(share * 510 + 1) / 2;
    }
    return colour;
}

static void bind_value(struct entities *entities, uint32_t type, uint32_t word)
{
    entities->words.items[word].value_type = NO_ID;
    map_put(&entities->values_by_word, pair_key(type, word), (uint32_t)entities->values.count - 1);
}

void entities_define_value(struct entities *entities, uint32_t type, struct text alias,
                           struct text name, struct text colour)
{
    struct naming naming;
    if (!find_naming(entities, alias, name, &naming))
        return;
    uint32_t namesake = map_get(&entities->values_by_word, pair_key(type, naming.name));
    bool is_name_free = namesake == NO_ID || !entities->values.items[namesake].is_defined;
    struct entity_value value = {naming.text, parse_colour(colour), NO_ID, true};
    ARRAY_PUSH(&entities->values, value);
    bind_value(entities, type, naming.alias);
    if (is_name_free)
        bind_value(entities, type, naming.name);
}

uint32_t entities_kind(struct entities *entities, uint32_t type, uint32_t word)
{
    struct word *used = &entities->words.items[word];
    if (used->value_type == type)
        return used->kind;

    uint32_t index = map_get(&entities->values_by_word, pair_key(type, word));
    if (index == NO_ID) {
        index = (uint32_t)entities->values.count;
        struct entity_value own = {entities->texts.texts.items[word].data, NO_COLOUR, NO_ID, false};
        ARRAY_PUSH(&entities->values, own);
        bind_value(entities, type, word);
    }
    struct entity_value *value = &entities->values.items[index];
    if (value->kind == NO_ID) {
        struct sink *sink = entities->sink;
        uint32_t state = sink_state(sink, text_of(value->name));
        uint32_t category = sink_category(sink, text_of(entities->types.items[type]));
        sink_colour_state(sink, state, value->colour);
        value->kind = sink_kind(sink, (struct kind){state, category, NO_CPU, 0});
    }
    used->value_type = type;
    return used->kind = value->kind;
}

/* ---- Containers ---- */

static bool is_one_of(const char *name, const char *const *choices)
{
    while (*choices && !text_is_any_case(text_of(name), *choices))
        choices++;
    return *choices != NULL;
}

#define IS_ONE_OF(name, ...) is_one_of(name, (const char *const[]){__VA_ARGS__, NULL})

/* "rank-3", "rank 3", "MPI Rank 3", EZTrace's "P#3", or StarPU's "program3_". */
static int64_t rank_in_name(struct text name)
{
    static const char *const prefixes[] = {"rank", "mpi rank", "p#", "program"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!text_starts_any_case(name, prefixes[i]))
            continue;
        struct text digits = text_after(name, strlen(prefixes[i]));
        if (digits.size && strchr(" -_#", digits.data[0]))
            digits = text_after(digits, 1);
        digits.size -= text_ends(digits, "_");
        int64_t rank;
        if (parse_integer(digits, &rank) && rank >= 0)
            return rank;
    }
    return NO_RANK;
}

/* Assigns a node and a process to the new container that will have `index`. */
static void place_under(struct entities *entities, uint32_t parent, struct container *container,
                        uint32_t index)
{
    struct container *above = &entities->containers.items[parent];
    container->next_sibling = above->first_child;
    above->first_child = index;
    bool is_node = IS_ONE_OF(container->type_name, "host", "node", "machine");
    container->node = is_node ? container->name : above->node;

    if (container->rank != NO_RANK ||
        (above->owner == NO_ID && IS_ONE_OF(container->type_name, "process", "program", "rank")))
        container->owner = index;
    else if (above->owner != NO_ID)
        container->owner = above->owner;
    else if (parent != 0 && IS_ONE_OF(container->type_name, "thread"))
        container->owner = parent;
}

void entities_create(struct entities *entities, uint32_t parent, uint32_t type, struct text alias,
                     struct text name)
{
    struct naming naming;
    uint32_t index = (uint32_t)entities->containers.count;
    if (index > THREAD_LIMIT) {
        sink_stop_at_limit(entities->sink, THREAD_LIMIT, "containers");
        return;
    }
    if (!find_naming(entities, alias, name, &naming))
        return;
    ARRAY_RESERVE(&entities->containers, entities->containers.count + 1);
    struct container container = {
        .name = naming.text,
        .type_name = entities->types.items[type],
        .node = "",
        .first_child = NO_ID,
        .next_sibling = NO_ID,
        .owner = NO_ID,
        .rank = rank_in_name(text_of(naming.text)),
        .process = NO_ID,
        .thread = NO_ID,
        .first_stack = NO_ID,
        .destroyed = INT64_MIN,
    };
    if (parent != NO_ID)
        place_under(entities, parent, &container, index);
    entities->containers.items[entities->containers.count++] = container;
    struct word *words = entities->words.items;
    bind_both(&words[naming.alias].container, &words[naming.name].container, index);
}

uint32_t entities_container(const struct entities *entities, struct text reference)
{
    uint32_t word = names_find(&entities->texts, reference);
    return word == NO_ID ? NO_ID : entities->words.items[word].container.index;
}

/* ---- Rows ---- */

static uint32_t owner_of(const struct entities *entities, uint32_t container)
{
    uint32_t owner = entities->containers.items[container].owner;
    return owner == NO_ID ? container : owner;
}

bool entities_in_rank(const struct entities *entities, uint32_t container)
{
    return entities->containers.items[owner_of(entities, container)].rank != NO_RANK;
}

/* An id that sorts in order of creation, but is not taken for the file's own number. */
static struct text ordering_id(struct entities *entities, uint32_t container, uint32_t part)
{
    buffer_clear(&entities->scratch);
    buffer_printf(&entities->scratch, "%u.%u", container, part);
    return buffer_text(&entities->scratch);
}

uint32_t entities_process(struct entities *entities, uint32_t container)
{
    uint32_t index = owner_of(entities, container);
    struct container *owner = &entities->containers.items[index];
    if (owner->process != NO_ID)
        return owner->process;

    struct sink *sink = entities->sink;
    owner->process = owner->rank != NO_RANK ? sink_rank_process(sink, owner->rank)
                                            : sink_process(sink, ordering_id(entities, index, 0));
    if (owner->rank == NO_RANK)
        sink_name_process(sink, owner->process, text_of(owner->name));
    sink_set_node(sink, owner->process, text_of(owner->node));
    return owner->process;
}

/* A name that would only repeat the label of its row in the default view is left out. */
static void name_thread(struct entities *entities, const struct container *container,
                        uint32_t thread, const char *state_type)
{
    struct buffer *name = &entities->scratch;
    buffer_clear(name);
    int64_t number;
    if (container->name != container->node && (container->rank == NO_RANK || container->node[0])) {
        if (parse_integer(text_of(container->name), &number))
            buffer_printf(name, "%s ", container->type_name);
        buffer_printf(name, "%s%s", container->name, state_type[0] ? " " : "");
    }
    buffer_add_string(name, state_type);
    sink_name_thread(entities->sink, thread, buffer_text(name));
}

/* StarPU calls the streams of one device CUDA0_0, CUDA0_1, ... */
static void mark_device(struct sink *sink, const struct container *container, uint32_t thread)
{
    struct text name = text_of(container->name);
    if (IS_ONE_OF(container->type_name, "worker") &&
        (text_starts(name, "CUDA") || text_starts(name, "HIP") ||
         text_starts_any_case(name, "OpenCL")))
        sink_set_device(sink, thread, text_split(&name, '_'));
}

uint32_t entities_thread(struct entities *entities, uint32_t container)
{
    struct container *own = &entities->containers.items[container];
    if (own->thread != NO_ID)
        return own->thread;
    uint32_t process = entities_process(entities, container);
    bool is_owner = owner_of(entities, container) == container;
    own->thread = sink_thread(entities->sink, process,
                              is_owner ? TEXT("0") : ordering_id(entities, container, 0));
    name_thread(entities, own, own->thread, "");
    mark_device(entities->sink, own, own->thread);
    return own->thread;
}

uint32_t entities_further_thread(struct entities *entities, uint32_t container, uint32_t first_type,
                                 uint32_t type)
{
    const struct container *own = &entities->containers.items[container];
    uint32_t process = entities_process(entities, container);
    uint32_t thread =
        sink_thread(entities->sink, process, ordering_id(entities, container, type + 1));
    name_thread(entities, own, own->thread, entities->types.items[first_type]);
    name_thread(entities, own, thread, entities->types.items[type]);
    mark_device(entities->sink, own, thread);
    return thread;
}

void entities_start(struct entities *entities)
{
    uint32_t root_type = entities_type(entities, TEXT("0"));
    if (root_type != NO_ID)
        entities_create(entities, NO_ID, root_type, TEXT("0"), TEXT("root"));
}

void entities_free(struct entities *entities)
{
    names_free(&entities->texts);
    free(entities->words.items);
    free(entities->types.items);
    free(entities->containers.items);
    free(entities->values.items);
    map_free(&entities->values_by_word);
    buffer_free(&entities->scratch);
}
