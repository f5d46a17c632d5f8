#include "layup/analysis/report.h"

const struct report efficiency_report = {
    "efficiency", "load balance, communication and parallel efficiency", NULL};
