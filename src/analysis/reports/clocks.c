#include "layup/analysis/report.h"

const struct report clocks_report = {"clocks", "offsets between the nodes' clocks", NULL};
