#include "layup/analysis/report.h"

const struct report rows_report = {"rows", "each row's tasks, busy time and finish", NULL};
