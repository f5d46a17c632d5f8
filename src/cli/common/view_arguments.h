/* Applies --sort, --pin, --open and --color-by, as the viewer's keys would. */
#ifndef LAYUP_CLI_COMMON_VIEW_ARGUMENTS_H
#define LAYUP_CLI_COMMON_VIEW_ARGUMENTS_H
#include "options.h"

/* Returns a reference to a model like `origin`, with those options applied; NULL on failure. */
const struct view_model *arrange_as_asked(const struct options *options,
                                          const struct analysis_request *request,
                                          const struct view_model *origin, struct error *err);
#endif
