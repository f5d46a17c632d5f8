/* Carries out the lines of a Paje file, which must come in time order. One thread at a time. */
#ifndef LAYUP_FORMATS_PAJE_ACTIONS_H
#define LAYUP_FORMATS_PAJE_ACTIONS_H
#include "stacks.h"

struct variable {
    uint32_t counter;
    double value;
    int64_t latest;
    bool went_back, is_relative; /* with both, its values depend on the order of the lines */
};

struct actions {
    struct unit unit;
    struct entities entities;
    struct stacks stacks;
    int64_t last_time;
    bool has_orphans; /* lines about containers that did not exist */
    ARRAY(struct variable) variables;
    struct map variables_by_owner; /* the key is a container and a type */
    struct buffer scratch;
};

void actions_apply(struct actions *actions, const struct definition *definition,
                   const struct line *line, uint64_t line_number);
void actions_free(struct actions *actions);
#endif
