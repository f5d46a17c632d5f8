#include "actions.h"

const struct action look_actions[] = {
    {0},
};
