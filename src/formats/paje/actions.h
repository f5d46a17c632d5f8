/* Carries out the lines of a Paje file, which must come in file order. One thread at a time. */
#ifndef LAYUP_FORMATS_PAJE_ACTIONS_H
#define LAYUP_FORMATS_PAJE_ACTIONS_H
#include "stacks.h"

struct variable {
    uint32_t counter;
    double value;
};

struct actions {
    struct unit unit;
    struct entities entities;
    struct stacks stacks;
    int64_t last_time;
    ARRAY(struct variable) variables;
    struct map variables_by_owner; /* the key is a container and a type */
    struct buffer scratch;
};

void actions_apply(struct actions *actions, const struct definition *definition,
                   const struct line *line, uint64_t line_number);
void actions_free(struct actions *actions);
#endif
