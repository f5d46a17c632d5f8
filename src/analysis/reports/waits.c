#include "layup/analysis/report.h"

const struct report waits_report = {"waits", "who waited, and who caused it", NULL};
