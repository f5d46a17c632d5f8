#include "stacks.h"

enum { STACK_LIMIT = 1000 }; /* for one container, which searches them in turn */

struct open_state {
    int64_t begin;
    uint32_t kind, attributes_size;
};

struct ended_state {
    struct range time;
    uint32_t thread, kind, depth, attributes_size;
};

struct stack {
    uint32_t type, thread, next; /* `next` is another of its container's */
    bool was_set;                /* it has had a SetState, after which no end is due */
    int64_t latest;
    ARRAY(struct open_state) open;
    struct buffer attributes; /* of the open states, end to end */
};

void ended_states_write(struct ended_states *ended, struct sink *sink)
{
    struct detail detail = {.attributes = {buffer_string(&ended->attributes), 0}};
    for (size_t i = 0; i < ended->states.count; i++) {
        const struct ended_state *state = &ended->states.items[i];
        detail.attributes.size = state->attributes_size;
        sink_nested_interval(sink, state->thread, state->kind, state->time, state->depth,
                             state->attributes_size ? &detail : NULL);
        detail.attributes.data += state->attributes_size;
    }
    ended->states.count = 0;
    buffer_clear(&ended->attributes);
}

void ended_states_free(struct ended_states *ended)
{
    free(ended->states.items);
    buffer_free(&ended->attributes);
}

/* NULL past the limit. */
static struct stack *stack_of(struct stacks *stacks, uint32_t container, uint32_t type)
{
    struct entities *entities = stacks->entities;
    uint32_t *first = &entities->containers.items[container].first_stack;
    uint32_t oldest_type = NO_ID, count = 0;
    for (uint32_t i = *first; i != NO_ID; i = stacks->all.items[i].next, count++) {
        if (stacks->all.items[i].type == type)
            return &stacks->all.items[i];
        oldest_type = stacks->all.items[i].type;
    }
    if (count == STACK_LIMIT) {
        sink_stop_at_limit(entities->sink, STACK_LIMIT, "types of state in one container");
        return NULL;
    }
    uint32_t thread = *first == NO_ID
                          ? entities_thread(entities, container)
                          : entities_further_thread(entities, container, oldest_type, type);
    struct stack stack = {.type = type,
                          .thread = thread,
                          .next = *first,
                          .latest = entities->containers.items[container].destroyed};
    ARRAY_PUSH(&stacks->all, stack);
    *first = (uint32_t)stacks->all.count - 1;
    return &stacks->all.items[*first];
}

static inline void pop(struct stacks *stacks, struct stack *stack)
{
    struct open_state state = stack->open.items[--stack->open.count];
    struct ended_state ended = {{state.begin, stack->latest},
                                stack->thread,
                                state.kind,
                                (uint32_t)stack->open.count,
                                state.attributes_size};
    ARRAY_PUSH(&stacks->ended->states, ended);
    if (state.attributes_size) {
        stack->attributes.size -= state.attributes_size;
        buffer_add(&stacks->ended->attributes, stack->attributes.data + stack->attributes.size,
                   state.attributes_size);
    }
}

static inline void advance(struct stacks *stacks, struct stack *stack, int64_t time)
{
    if (time >= stack->latest)
        stack->latest = time;
    else
        stacks->is_unordered = true;
}

static void pop_all(struct stacks *stacks, struct stack *stack, int64_t time)
{
    advance(stacks, stack, time);
    while (stack->open.count)
        pop(stacks, stack);
}

static void push(struct stacks *stacks, struct stack *stack, const struct state_change *change)
{
    struct sink *sink = stacks->entities->sink;
    if (stack->open.count == DEPTH_LIMIT - 1) {
        sink_warn(sink, AT_LINE, change->line, "ended %s states that were open at once",
                  format_count(stack->open.count).text);
        pop_all(stacks, stack, change->time);
    }
    if (change->attributes.size)
        buffer_add_text(&stack->attributes, change->attributes);
    struct open_state state = {stack->latest, change->kind, (uint32_t)change->attributes.size};
    ARRAY_PUSH(&stack->open, state);
}

void stacks_change(struct stacks *stacks, const struct state_change *change)
{
    struct sink *sink = stacks->entities->sink;
    struct stack *stack = stack_of(stacks, change->container, change->type);
    if (!stack)
        return;
    advance(stacks, stack, change->time);

    if (change->action == POP_STATE) {
        if (stack->open.count)
            pop(stacks, stack);
        else
            sink_warn(sink, AT_LINE, change->line, "skipped a PopState with no state open");
        return;
    }
    if (change->action != PUSH_STATE)
        pop_all(stacks, stack, change->time);
    stack->was_set |= change->action == SET_STATE;
    if (change->action != RESET_STATE)
        push(stacks, stack, change);
}

void stacks_destroy(struct stacks *stacks, uint32_t container, int64_t time)
{
    /* Each child is unlinked as it is entered, so all destructions together take linear time. */
    ARRAY(uint32_t) waiting = {0};
    ARRAY_PUSH(&waiting, container);
    struct container *containers = stacks->entities->containers.items;
    while (waiting.count) {
        struct container *next = &containers[waiting.items[--waiting.count]];
        for (uint32_t i = next->first_stack; i != NO_ID; i = stacks->all.items[i].next)
            pop_all(stacks, &stacks->all.items[i], time);
        for (uint32_t i = next->first_child; i != NO_ID; i = containers[i].next_sibling)
            ARRAY_PUSH(&waiting, i);
        next->first_child = NO_ID;
        next->destroyed = MAX(next->destroyed, time);
    }
    free(waiting.items);
}

void stacks_write_open(const struct stacks *stacks, int64_t time, struct sink *sink)
{
    for (size_t i = 0; i < stacks->all.count; i++) {
        const struct stack *stack = &stacks->all.items[i];
        struct text attributes = buffer_text(&stack->attributes);
        for (size_t depth = 0; depth < stack->open.count; depth++) {
            struct open_state state = stack->open.items[depth];
            if (!stack->was_set) {
                state.kind = sink_flagged_kind(sink, state.kind, KIND_UNFINISHED);
                sink_warn(sink, AT_NOWHERE, 0,
                          "an interval never ended; it lasts to the file's last timestamp");
            }
            sink_nested_interval(
                sink, stack->thread, state.kind,
                (struct range){state.begin, MAX(time, stack->latest)}, depth,
                &(struct detail){.attributes = {attributes.data, state.attributes_size}});
            attributes = text_after(attributes, state.attributes_size);
        }
    }
}

void stacks_free(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->all.count; i++) {
        free(stacks->all.items[i].open.items);
        buffer_free(&stacks->all.items[i].attributes);
    }
    free(stacks->all.items);
}
