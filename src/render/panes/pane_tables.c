/* What the open pane shows, as tables and as the command that prints them. */
#include "layup/render/pane.h"

#include "render/widgets/table_view.h"

bool pane_tables_compute(const struct scene *scene, const atomic_bool *cancel,
                         struct pane_tables *out, struct error *err)
{
    const struct pane *pane = pane_at(scene->pane);
    *out = (struct pane_tables){.request = pane_request(scene, cancel)};
    if (!pane->tabulate || !pane_is_shown(scene, scene->pane))
        return true;
    out->command = scene_command(scene, out->request.selection.window, &out->arena);
    void *value = pane->job.compute(scene, cancel, err);
    if (!value)
        return false;
    bool ok = pane->tabulate(scene, value, out, err);
    pane->job.release(value);
    return ok;
}

bool pane_column_as_key(const struct scene *scene, const struct results *results,
                        struct buffer *key)
{
    const struct pane *pane = pane_at(scene->pane);
    uint64_t wanted = pane_column_at_cursor(scene, results);
    if (!wanted || (scene->pane != PANE_TABLES && scene->pane != PANE_REPORTS))
        return false;
    struct pane_tables shown = {.request = pane_request(scene, NULL)};
    struct error ignored; /* a copy of a table that exists is within the limits */
    if (pane->tabulate(scene, results_of(results, &pane->job)->value, &shown, &ignored)) {
        const struct table *table =
            shown.tables.items[MIN(scene->panes[scene->pane].part, shown.tables.count - 1)];
        for (size_t i = 0; i < table->column_count && !key->size; i++)
            if (column_key(table, i) == wanted)
                buffer_printf(key, "%s:%s", table->title, table->columns[i].text);
    }
    pane_tables_free(&shown);
    return key->size > 0;
}

bool pane_tables_add_copy(struct pane_tables *out, const struct table *table, struct error *err)
{
    return table_list_add(&out->tables, table_copy(table, err));
}

void pane_tables_set_state(struct pane_tables *out, uint32_t state)
{
    if (state == NO_ID)
        return;
    struct buffer pattern = {0};
    pattern_add_name(&pattern, store_trace(out->request.store)->states[state].name);
    out->command.state = out->request.state = arena_copy(&out->arena, buffer_text(&pattern));
    buffer_free(&pattern);
}

void pane_tables_free(struct pane_tables *tables)
{
    table_list_free(&tables->tables);
    arena_free(&tables->arena);
}
