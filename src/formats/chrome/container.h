/* Walks what surrounds the events: a list, an object with "traceEvents", or nothing but line ends.
 * The walk can stop at the end of a block and go on in the next, and finds its way after damage. */
#ifndef LAYUP_FORMATS_CHROME_CONTAINER_H
#define LAYUP_FORMATS_CHROME_CONTAINER_H
#include "event.h"

#include "formats/blocks.h"

enum region {
    REGION_OUTSIDE,   /* before or after the JSON */
    REGION_KEYS,      /* between the top object's members */
    REGION_IGNORED,   /* in a member that is of no use, and may be of any size */
    REGION_SCHEDULER, /* in the string "systemTraceEvents", also of any size */
    REGION_EVENTS,
    REGION_LOST, /* after damage */
};

/* Where the walk stands. Zeroed, at the start of a file. */
struct position {
    enum region region;
    bool in_object; /* the events are a member of an object */
    bool in_string; /* these two only in REGION_IGNORED */
    size_t depth;
};

enum note_type {
    NOTE_DAMAGE,
    NOTE_CUT_EVENT,
    NOTE_CUT_FILE,
    NOTE_BARE_LIST, /* the file is a list */
    /* Members of the top object, with their values: */
    NOTE_BASE_TIME,
    NOTE_DISTRIBUTED_INFO,
    NOTE_HOST_NAME,
    NOTE_LAYUP_EXPORT,
    NOTE_SCHEDULER_TEXT, /* some whole lines of it, still escaped */
    /* And without: */
    NOTE_TRACE_EVENTS,
    NOTE_SCHEMA_VERSION,
    NOTE_ROCPROFV3,
    NOTE_SCHEMA,
    NOTE_NODES,
    NOTE_TYPE_COUNT
};

/* Something other than an event that the walk met. */
struct note {
    enum note_type type;
    struct span span;
};

/* The walk over one block, and what it found. Zeroed, it is ready. */
struct walk {
    struct json json;
    struct shapes shapes;
    struct position position;
    bool is_last;

    ARRAY(struct event) events;
    ARRAY(struct note) notes;
    size_t other_objects; /* among the events, but without "ph" */
    size_t finished;      /* bytes; `position` holds for this place */
    bool changed_region;
};

void walk_block(struct walk *walk, const struct block *block, struct position from);
void walk_free(struct walk *walk);

/* Whether a line around the JSON is a comment or a Markdown fence. */
bool is_remark(struct text line);

/* Where the last event of a padded text probably begins; 0 if nowhere. */
size_t last_event_start(struct text padded);
#endif
