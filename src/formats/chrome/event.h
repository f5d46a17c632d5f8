/* Finds the members of one event.
 *
 * A program writes its events in a few ways, so the bytes between the values repeat. These are
 * remembered as shapes, and an event that fits one is read with a few wide comparisons. Any other
 * goes through the tokenizer, with the same result. */
#ifndef LAYUP_FORMATS_CHROME_EVENT_H
#define LAYUP_FORMATS_CHROME_EVENT_H
#include "json.h"

enum member {
    MEMBER_PH,
    MEMBER_NAME,
    MEMBER_CAT,
    MEMBER_TS,
    MEMBER_DUR,
    MEMBER_PID,
    MEMBER_TID,
    MEMBER_ARGS,
    MEMBER_ID,
    MEMBER_ID2,
    MEMBER_SCOPE, /* "s" */
    MEMBER_BP,
    MEMBER_BIND_ID,
    MEMBER_FLOW_IN,
    MEMBER_FLOW_OUT,
    MEMBER_ID_SCOPE, /* "scope" */
    MEMBER_LAYUP,    /* what layup's export adds */
    MEMBER_OTHER,
    MEMBER_COUNT
};

struct event {
    struct span members[MEMBER_COUNT];
};

enum { SHAPE_COUNT = 8, SHAPE_STEPS = 20, LITERAL_WORDS = 4 };

enum value_form { FORM_STRING, FORM_DIGITS, FORM_OTHER, FORM_NONE };

/* Literal bytes, then a value. The last step of a shape has no value. */
struct shape_step {
    uint64_t literal[LITERAL_WORDS], mask[LITERAL_WORDS];
    uint32_t size;
    enum value_form form;
    enum member member;
};

struct shape {
    struct shape_step steps[SHAPE_STEPS];
};

/* Zeroed, it knows none. */
struct shapes {
    struct shape known[SHAPE_COUNT];
    unsigned count, last_fitted, next_replaced;
};

/* Reads the object whose `{` is at `json->at`. */
bool event_scan(struct json *json, struct shapes *shapes, struct event *event);

/* '\0' for an object that is no event, and '?' where "ph" is not one character. */
static inline char event_phase(const struct json *json, const struct event *event)
{
    struct span phase = event->members[MEMBER_PH];
    if (phase.size == 1)
        return json->data[phase.at];
    return phase.at ? '?' : '\0';
}
#endif
