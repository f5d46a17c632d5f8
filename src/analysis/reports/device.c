#include "layup/analysis/report.h"

const struct report device_report = {
    "device", "each GPU's compute, exposed communication and idle time", NULL};
