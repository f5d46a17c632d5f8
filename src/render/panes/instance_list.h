/* The report "instances" in the Reports pane: of a chosen state, or else of the search's matches.
 * A sort asks again, so that it gives the first of all and not of those in sight. */
#ifndef LAYUP_RENDER_PANES_INSTANCE_LIST_H
#define LAYUP_RENDER_PANES_INSTANCE_LIST_H
#include "layup/render/pane.h"

bool instance_list_follows_search(const struct scene *scene);
uint64_t instance_list_key(const struct scene *scene);
bool instance_list_compute(const struct scene *scene, struct analysis_request request,
                           table_list *tables, struct error *err);
void instance_list_title(const struct scene *scene, char *title, size_t size);
void instance_list_command(const struct scene *scene, struct pane_tables *out);
#endif
