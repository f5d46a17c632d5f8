/* Turns the drawables in a node of a SLOG-2 file's tree into intervals, instants and arrows. */
#ifndef LAYUP_FORMATS_SLOG2_DRAWABLES_H
#define LAYUP_FORMATS_SLOG2_DRAWABLES_H
#include "tables.h"

/* Reads the node that the section is at, without its shadows, which only sum up other nodes. False
 * if it is damaged, after passing on what precedes the section's offset. */
bool slog2_read_node(struct slog2_tables *tables, struct section *node);
#endif
