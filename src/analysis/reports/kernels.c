#include "layup/analysis/report.h"

const struct report kernels_report = {"kernels",
                                      "each kernel's host call, queue delay and device time", NULL};
