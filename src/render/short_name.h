/* Fits a long name into few cells, keeping what tells it from its like. */
#ifndef LAYUP_RENDER_SHORT_NAME_H
#define LAYUP_RENDER_SHORT_NAME_H
#include "layup/render/grid.h"

/* Appends the name in at most `width` cells. Until it fits, a C++ name loses its return type and
 * parameters, its namespaces, all of its template arguments but the most telling one, and then its
 * middle, as any other name does once it has lost a prefix such as "MPI_". */
void name_shorten(const char *name, int width, struct buffer *out);

void pen_name(struct pen *pen, const char *name);                  /* in the room that is left */
void pen_name_field(struct pen *pen, const char *name, int width); /* padded on the right */
#endif
