#include "container.h"

enum {
    EVENT_LIMIT = RECORD_LIMIT / 2, /* an event still open after so many bytes is damaged */
    FIRST_KEYS_SIZE = 64 << 10,     /* how far an object is read to learn what it is */
    KEY_MARGIN = 32,                /* longer than any key below */
    CUT_TRIES = 64,
};

static const struct top_key {
    const char *name;
    enum note_type note;
    bool has_wanted_value;
} top_keys[] = {
    {"traceEvents", NOTE_TRACE_EVENTS, false},
    {"baseTimeNanoseconds", NOTE_BASE_TIME, true},
    {"distributedInfo", NOTE_DISTRIBUTED_INFO, true},
    {"host_name", NOTE_HOST_NAME, true},
    {"layupExport", NOTE_LAYUP_EXPORT, true},
    {"systemTraceEvents", NOTE_SCHEDULER_TEXT, false},
    {"schemaVersion", NOTE_SCHEMA_VERSION, false},
    {"rocprofiler-sdk-tool", NOTE_ROCPROFV3, false},
    {"schema", NOTE_SCHEMA, false},
    {"nodes", NOTE_NODES, false},
};

static const struct top_key *top_key_named(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(top_keys); i++)
        if (text_is(name, top_keys[i].name))
            return &top_keys[i];
    return NULL;
}

static void note_span(struct walk *walk, enum note_type type, struct span span)
{
    ARRAY_PUSH(&walk->notes, (struct note){type, span});
}

static void note(struct walk *walk, enum note_type type, size_t at)
{
    note_span(walk, type, span_between(at, at));
}

/* The functions that take a step return false where the walk must wait for the next block. */

static void enter(struct walk *walk, enum region region)
{
    walk->changed_region = true;
    walk->position = (struct position){.region = region, .in_object = walk->position.in_object};
}

static bool wait_at(struct walk *walk, size_t at)
{
    walk->json.at = at;
    return false;
}

static bool may_go_on(const struct walk *walk, size_t start)
{
    return json_ran_out(&walk->json) && !walk->is_last && walk->json.size - start < EVENT_LIMIT;
}

/* What begins at `start` could not be read: either the block ends within it, or it is damaged. */
static bool stumble(struct walk *walk, size_t start, enum note_type if_cut)
{
    if (may_go_on(walk, start))
        return wait_at(walk, start);
    note(walk, walk->is_last && json_ran_out(&walk->json) ? if_cut : NOTE_DAMAGE, start);
    walk->json.at = start + 1;
    enter(walk, REGION_LOST);
    return true;
}

static inline bool take_event(struct walk *walk)
{
    ARRAY_RESERVE(&walk->events, walk->events.count + 1);
    struct event *event = &walk->events.items[walk->events.count];
    if (!event_scan(&walk->json, &walk->shapes, event))
        return false;
    if (event_phase(&walk->json, event))
        walk->events.count++;
    else
        walk->other_objects++;
    return true;
}

static bool step_in_events(struct walk *walk)
{
    struct json *json = &walk->json;
    while (json_skip_separators(json) == '{') {
        size_t start = json->at;
        if (!take_event(walk))
            return stumble(walk, start, NOTE_CUT_EVENT);
    }
    if (json_ran_out(json))
        return false;
    if (json->data[json->at] != ']')
        return stumble(walk, json->at, NOTE_DAMAGE);
    json->at++;
    enter(walk, walk->position.in_object ? REGION_KEYS : REGION_OUTSIDE);
    return true;
}

/* An object at the top holds the events, or is itself the first of a series of them. */
static bool step_into_object(struct walk *walk)
{
    struct json *json = &walk->json;
    size_t start = json->at++;
    struct span key = {0};
    struct span value;
    bool is_event = false;
    while (!is_event && json->at - start < FIRST_KEYS_SIZE &&
           json_member(json, &key, &value) == JSON_MEMBER && !top_key_named(json_text(json, key)))
        is_event = text_is(json_text(json, key), "ph");
    if (!is_event && may_go_on(walk, start) && json->size - start < FIRST_KEYS_SIZE)
        return wait_at(walk, start);

    json->at = is_event ? start : start + 1;
    json->refuses_depth = false;
    walk->position.in_object = !is_event;
    enter(walk, is_event ? REGION_EVENTS : REGION_KEYS);
    return true;
}

bool is_remark(struct text line)
{
    return text_starts(line, "//") || text_starts(line, "#") || text_starts(line, "```");
}

static bool step_outside(struct walk *walk)
{
    struct json *json = &walk->json;
    char next = json_skip_separators(json);
    if (json_ran_out(json))
        return false;
    if (next == '{')
        return step_into_object(walk);
    struct text rest = {json->data + json->at, json->size - json->at};
    if (is_remark(rest)) {
        const char *line_end = memchr(rest.data, '\n', rest.size);
        json->at = line_end ? (size_t)(line_end - json->data) : json->size;
        return line_end || walk->is_last || wait_at(walk, (size_t)(rest.data - json->data));
    }
    if (next != '[')
        return stumble(walk, json->at, NOTE_DAMAGE);
    note(walk, NOTE_BARE_LIST, json->at++);
    walk->position.in_object = false;
    enter(walk, REGION_EVENTS);
    return true;
}

static bool step_in_keys(struct walk *walk)
{
    struct json *json = &walk->json;
    char next = json_skip_separators(json);
    size_t start = json->at;
    if (json_ran_out(json))
        return false;
    if (next == '}') {
        json->at++;
        enter(walk, REGION_OUTSIDE);
        return true;
    }

    struct span name;
    if (!json_key(json, &name))
        return stumble(walk, start, NOTE_CUT_FILE);
    const struct top_key *key = top_key_named(json_text(json, name));
    if (key && key->has_wanted_value) {
        struct span value;
        if (!json_value(json, &value))
            return stumble(walk, start, NOTE_CUT_FILE);
        note_span(walk, key->note, value);
        return true;
    }
    if (key && key->note == NOTE_SCHEDULER_TEXT) { /* on Windows it is an object */
        bool is_text = json->data[json->at] == '"';
        json->at += is_text;
        enter(walk, is_text ? REGION_SCHEDULER : REGION_IGNORED);
        return true;
    }
    if (key)
        note(walk, key->note, start);
    if (!key || key->note != NOTE_TRACE_EVENTS || json->data[json->at] != '[') {
        enter(walk, REGION_IGNORED);
        return true;
    }
    json->at++;
    enter(walk, REGION_EVENTS);
    return true;
}

static bool step_in_scheduler_text(struct walk *walk)
{
    struct json *json = &walk->json;
    size_t from = json->at;
    size_t end = json_string_end(json, from);
    bool is_closed = end < json->size;
    while (!is_closed && end > from &&
           !(json->data[end - 1] == 'n' && json_is_escaped(json, from, end - 1)))
        end--;
    note_span(walk, NOTE_SCHEDULER_TEXT, span_between(from, end));
    json->at = end + is_closed;
    if (!is_closed)
        return false;
    enter(walk, REGION_KEYS);
    return true;
}

static bool step_in_ignored_string(struct walk *walk)
{
    struct json *json = &walk->json;
    size_t from = json->at;
    size_t end = json_string_end(json, from);
    if (end == json->size) /* a backslash must stay with the byte that it escapes */
        return wait_at(walk, end - json_is_escaped(json, from, end));
    walk->position.in_string = false;
    json->at = end + 1;
    if (json_may_follow_string(json->data[json->at]))
        return true;
    note(walk, NOTE_DAMAGE, end); /* the quotes are out of step, and this one may open a key */
    json->at = end;
    enter(walk, REGION_LOST);
    return true;
}

static bool step_in_ignored(struct walk *walk)
{
    struct json *json = &walk->json;
    struct position *position = &walk->position;
    if (position->in_string)
        return step_in_ignored_string(walk);

    for (; !json_ran_out(json); json->at++) {
        char c = json->data[json->at];
        if (c == '"') {
            json->at++;
            position->in_string = true;
            return true;
        }
        if (position->depth == 0 && (c == ',' || c == '}' || c == ']')) {
            enter(walk, REGION_KEYS);
            return true;
        }
        position->depth += c == '{' || c == '[';
        position->depth -= c == '}' || c == ']';
    }
    return false;
}

/* Only keys that no event's arguments are likely to have. */
static bool is_at_top_key(const struct json *json)
{
    struct text rest = {json->data + json->at + 1, KEY_MARGIN};
    const struct top_key *key = top_key_named(text_split(&rest, '"'));
    return key && (key->has_wanted_value || key->note == NOTE_TRACE_EVENTS ||
                   key->note == NOTE_SCHEDULER_TEXT);
}

/* Looks for the next whole event, or for a key of the top object. */
static bool step_while_lost(struct walk *walk)
{
    struct json *json = &walk->json;
    size_t margin = walk->is_last ? 0 : KEY_MARGIN;
    for (size_t at = json->at; at + margin < json->size; json->at = ++at) {
        if (json->data[at] == '"' && walk->position.in_object && is_at_top_key(json)) {
            enter(walk, REGION_KEYS);
            return true;
        }
        if (json->data[at] != '{')
            continue;
        size_t known = walk->events.count;
        if (!take_event(walk) && may_go_on(walk, at))
            return wait_at(walk, at);
        if (walk->events.count > known) {
            enter(walk, REGION_EVENTS);
            return true;
        }
    }
    return false;
}

/* A bare list need not be closed. */
static bool ends_too_early(struct position position)
{
    return position.in_object && position.region != REGION_OUTSIDE &&
           position.region != REGION_LOST;
}

void walk_block(struct walk *walk, const struct block *block, struct position from)
{
    static bool (*const steps[])(struct walk *) = {
        [REGION_OUTSIDE] = step_outside,    [REGION_KEYS] = step_in_keys,
        [REGION_IGNORED] = step_in_ignored, [REGION_EVENTS] = step_in_events,
        [REGION_LOST] = step_while_lost,    [REGION_SCHEDULER] = step_in_scheduler_text,
    };
    walk->position = from;
    walk->is_last = block->is_last;
    walk->changed_region = false;
    walk->events.count = walk->notes.count = walk->other_objects = 0;
    json_start(&walk->json, block->text);
    while (steps[walk->position.region](walk)) {
    }
    if (block->is_last && ends_too_early(walk->position))
        note(walk, NOTE_CUT_FILE, block->text.size);
    walk->finished = block->is_last ? block->text.size : walk->json.at;
}

void walk_free(struct walk *walk)
{
    json_free(&walk->json);
    free(walk->events.items);
    free(walk->notes.items);
}

/* Tells an event from an object in a list within some event's arguments. */
static bool shows_phase(struct text padded, size_t at)
{
    struct text flat_part = {padded.data + at + 1, strcspn(padded.data + at + 1, "{}")};
    return text_find(flat_part, "\"ph\"") != NULL;
}

size_t last_event_start(struct text padded)
{
    size_t fallback = 0;
    size_t at = padded.size;
    for (int tries = 0; tries < CUT_TRIES;) {
        const char *brace = memrchr(padded.data, '{', at);
        if (!brace)
            break;
        at = (size_t)(brace - padded.data);
        if (!json_begins_record(padded, at))
            continue;
        if (shows_phase(padded, at))
            return at;
        if (tries++ == 0)
            fallback = at;
    }
    return fallback;
}
