/* The traces that `layup` offers when it is given none: those here, and the recent ones. */
#ifndef LAYUP_CLI_COMMON_TRACE_PICKER_H
#define LAYUP_CLI_COMMON_TRACE_PICKER_H
#include "options.h"

/* Asks on the terminal, and adds the answer to the paths, unless the user leaves. */
bool trace_picker_ask(struct options *options, struct error *err);

/* Puts an absolute path first among the recent ones, if it can. */
void trace_picker_remember(const char *path);
#endif
