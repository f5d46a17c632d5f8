#include "layup/analysis/report.h"

const struct report histogram_report = {"histogram", "how long a state's instances take", NULL};
