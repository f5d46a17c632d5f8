/* The open states of each container and type of state. One thread at a time.  */
#ifndef LAYUP_FORMATS_PAJE_STACKS_H
#define LAYUP_FORMATS_PAJE_STACKS_H
#include "entities.h"
#include "grammar.h"

/* States that have ended and wait to be written. Zeroed, there are none. */
struct ended_states {
    ARRAY(struct ended_state) states;
    struct buffer attributes; /* theirs, end to end */
};

void ended_states_write(struct ended_states *ended, struct sink *sink); /* and forgets them */
void ended_states_free(struct ended_states *ended);

struct stacks {
    struct entities *entities;
    struct ended_states *ended; /* of the thread whose turn it is */
    ARRAY(struct stack) all;
    bool is_unordered; /* a line came too late for its time, so the result so far is wrong */
};

struct state_change {
    enum action action;
    uint32_t container, type, kind;
    int64_t time;
    struct text attributes;
    uint64_t line;
};

void stacks_change(struct stacks *stacks, const struct state_change *change);
void stacks_destroy(struct stacks *stacks, uint32_t container,
                    int64_t time); /* with its children */
/* Writes the open states as lasting to that time. */
void stacks_write_open(const struct stacks *stacks, int64_t time, struct sink *sink);
void stacks_free(struct stacks *stacks);
#endif
