#include "actions.h"

const struct action find_actions[] = {
    {0},
};
