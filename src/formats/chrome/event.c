#include "event.h"

enum { WORD_SIZE = 8, LITERAL_LIMIT = LITERAL_WORDS * WORD_SIZE };

static enum member member_named(struct text key)
{
    static const char *const keys[MEMBER_OTHER] = {
        [MEMBER_PH] = "ph",           [MEMBER_NAME] = "name",       [MEMBER_CAT] = "cat",
        [MEMBER_TS] = "ts",           [MEMBER_DUR] = "dur",         [MEMBER_PID] = "pid",
        [MEMBER_TID] = "tid",         [MEMBER_ARGS] = "args",       [MEMBER_ID] = "id",
        [MEMBER_ID2] = "id2",         [MEMBER_SCOPE] = "s",         [MEMBER_BP] = "bp",
        [MEMBER_BIND_ID] = "bind_id", [MEMBER_FLOW_IN] = "flow_in", [MEMBER_FLOW_OUT] = "flow_out",
        [MEMBER_ID_SCOPE] = "scope",  [MEMBER_LAYUP] = "layup",
    };
    enum member member = 0;
    while (member < MEMBER_OTHER && !(key.data[0] == keys[member][0] && text_is(key, keys[member])))
        member++;
    return member;
}

static inline bool literal_fits(const struct shape_step *step, const char *bytes)
{
    uint64_t differs = ((load_word(bytes) ^ step->literal[0]) & step->mask[0]) |
                       ((load_word(bytes + 8) ^ step->literal[1]) & step->mask[1]);
    if (step->size > 16)
        differs |= ((load_word(bytes + 16) ^ step->literal[2]) & step->mask[2]) |
                   ((load_word(bytes + 24) ^ step->literal[3]) & step->mask[3]);
    return !differs;
}

/* No literal holds a zero, so none fits the padding, and `at` never passes the text's end. */
static bool fit_shape(struct json *json, size_t at, const struct shape *shape, struct event *event)
{
    static const struct event empty; /* quicker to copy than to clear with GCC */
    *event = empty;
    for (const struct shape_step *step = shape->steps; literal_fits(step, json->data + at);
         step++) {
        size_t from = at + step->size;
        if (step->form == FORM_STRING) {
            at = json_string_end(json, from);
        } else if (step->form == FORM_DIGITS) {
            at = json_digits_end(json, from);
            if (at == from)
                return false;
        } else {
            json->at = from;
            if (step->form == FORM_NONE)
                return true;
            struct span value;
            if (json->data[from] == '"' || !json_value(json, &value))
                return false;
            at = json->at;
        }
        event->members[step->member] = span_between(from, at);
    }
    return false;
}

static enum value_form form_of(const struct json *json, struct span value)
{
    if (json->data[value.at - 1] == '"')
        return FORM_STRING;
    return json_digits_end(json, value.at) == value.at + value.size ? FORM_DIGITS : FORM_OTHER;
}

/* A shape in the making. */
struct new_shape {
    struct shape shape;
    size_t step_count;
    size_t literal_from;
    bool is_unfit; /* too long to remember */
};

static void add_step(struct new_shape *made, const struct json *json, struct span value,
                     enum value_form form, enum member member)
{
    struct text literal = json_text(json, span_between(made->literal_from, value.at));
    made->literal_from = value.at + value.size;
    made->is_unfit = made->is_unfit || made->step_count == SHAPE_STEPS ||
                     literal.size > LITERAL_LIMIT || memchr(literal.data, 0, literal.size);
    if (made->is_unfit)
        return;

    struct shape_step *step = &made->shape.steps[made->step_count++];
    *step = (struct shape_step){.size = (uint32_t)literal.size, .form = form, .member = member};
    for (size_t word = 0; word * WORD_SIZE < literal.size; word++) {
        size_t used = MIN(literal.size - word * WORD_SIZE, WORD_SIZE);
        step->literal[word] = load_word(literal.data + word * WORD_SIZE);
        step->mask[word] = UINT64_MAX >> 8 * (WORD_SIZE - used);
    }
}

static void remember(struct shapes *shapes, const struct new_shape *made)
{
    shapes->last_fitted = shapes->next_replaced;
    shapes->next_replaced = (shapes->next_replaced + 1) % SHAPE_COUNT;
    shapes->count = MIN(shapes->count + 1, SHAPE_COUNT);
    memcpy(shapes->known[shapes->last_fitted].steps, made->shape.steps,
           made->step_count * sizeof *made->shape.steps);
}

static bool scan_and_learn(struct json *json, struct shapes *shapes, struct event *event)
{
    struct new_shape made;
    made.step_count = 0;
    made.literal_from = json->at++;
    made.is_unfit = false;
    *event = (struct event){0};

    struct span key;
    struct span value;
    enum json_step step;
    while ((step = json_member(json, &key, &value)) == JSON_MEMBER) {
        enum member member = member_named(json_text(json, key));
        event->members[member] = value;
        add_step(&made, json, value, form_of(json, value), member);
    }
    if (step == JSON_FAILED)
        return false;
    add_step(&made, json, span_between(json->at, json->at), FORM_NONE, MEMBER_OTHER);
    if (!made.is_unfit)
        remember(shapes, &made);
    return true;
}

bool event_scan(struct json *json, struct shapes *shapes, struct event *event)
{
    size_t start = json->at;
    bool refused_depth = json->refuses_depth;
    unsigned index = shapes->last_fitted;
    for (unsigned tried = 0; tried < shapes->count; tried++) {
        if (fit_shape(json, start, &shapes->known[index], event)) {
            shapes->last_fitted = index;
            return true;
        }
        json->refuses_depth = refused_depth; /* what was remembered must not change the result */
        index = index + 1 < shapes->count ? index + 1 : 0;
    }
    json->at = start;
    return scan_and_learn(json, shapes, event);
}
