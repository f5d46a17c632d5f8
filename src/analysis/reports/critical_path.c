#include "layup/analysis/report.h"

const struct report critical_path_report = {"critical-path", "what set the run's length", NULL};
