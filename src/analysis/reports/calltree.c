#include "layup/analysis/report.h"

const struct report calltree_report = {"calltree", "time and count for each call path", NULL};
