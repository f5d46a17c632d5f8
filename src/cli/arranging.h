/* Applies --sort, --pin, --open and --color-by, as the viewer's keys would. */
#ifndef LAYUP_CLI_ARRANGING_H
#define LAYUP_CLI_ARRANGING_H
#include "options.h"

/* Returns a new stage, or `origin` itself if none of those options is given; NULL on failure. */
struct stage *arrange_as_asked(const struct options *options, const struct inquiry *inquiry,
                               struct stage *origin, struct error *err);
#endif
