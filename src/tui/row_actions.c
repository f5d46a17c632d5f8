#include "actions.h"

const struct action row_actions[] = {
    {0},
};
