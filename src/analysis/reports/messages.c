#include "layup/analysis/report.h"

const struct report messages_report = {"messages", "counts and bytes from rank to rank", NULL};
