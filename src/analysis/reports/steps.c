#include "layup/analysis/report.h"

const struct report steps_report = {"steps", "each iteration's length, and what a slow one spent",
                                    NULL};
