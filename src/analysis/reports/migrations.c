#include "layup/analysis/report.h"

const struct report migrations_report = {"migrations", "threads' moves between cpus", NULL};
