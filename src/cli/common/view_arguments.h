/* Applies --sort, --pin, --open and --color-by, as the viewer's keys would. */
#ifndef LAYUP_CLI_COMMON_VIEW_ARGUMENTS_H
#define LAYUP_CLI_COMMON_VIEW_ARGUMENTS_H
#include "options.h"

/* Returns a new stage, or `origin` itself if none of those options is given; NULL on failure. */
struct view_model *arrange_as_asked(const struct options *options,
                                    const struct analysis_request *request,
                                    struct view_model *origin, struct error *err);
#endif
