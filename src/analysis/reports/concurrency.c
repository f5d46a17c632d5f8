#include "layup/analysis/report.h"

const struct report concurrency_report = {"concurrency", "how many rows are busy over time", NULL};
