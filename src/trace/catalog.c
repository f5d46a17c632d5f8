#include "layup/trace/catalog.h"

#include "order.h"

typedef int name_order(const char *a, const char *b);

struct numbered_name {
    struct catalog_name name;
    uint32_t old_id;
};

static int compare_numbered(const void *a, const void *b, void *order)
{
    const struct numbered_name *x = a, *y = b;
    return (*(name_order **)order)(x->name.text, y->name.text);
}

static bool is_sorted(const catalog_names *names, name_order *order)
{
    for (size_t i = 1; i < names->count; i++)
        if (order(names->items[i - 1].text, names->items[i].text) >= 0)
            return false;
    return true;
}

/* Gives each old id's new one in `*new_ids`, which stays NULL if none changes. */
static bool sort_names(catalog_names *names, name_order *order, uint32_t **new_ids)
{
    if (is_sorted(names, order))
        return true;
    size_t count = names->count;
    struct numbered_name *sorted = allocate(count, sizeof *sorted);
    *new_ids = allocate(count, sizeof **new_ids);
    if (!sorted || !*new_ids) {
        free(sorted);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (struct numbered_name){names->items[i], i};
    qsort_r(sorted, count, sizeof *sorted, compare_numbered, &order);

    names->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(sorted[i - 1].name.text, sorted[i].name.text) != 0)
            names->items[names->count++] = sorted[i].name;
        struct catalog_name *kept = &names->items[names->count - 1];
        kept->colour = MIN(kept->colour, sorted[i].name.colour);
        (*new_ids)[sorted[i].old_id] = (uint32_t)names->count - 1;
    }
    free(sorted);
    return true;
}

bool catalog_sort_names(struct catalog *catalog, struct error *err)
{
    uint32_t *states = NULL, *categories = NULL;
    bool ok = sort_names(&catalog->states, compare_state_names, &states) &&
              sort_names(&catalog->categories, natural_compare, &categories);
    for (size_t i = 0; ok && i < catalog->kinds.count; i++) {
        struct kind *kind = &catalog->kinds.items[i].kind;
        if (states)
            kind->state = states[kind->state];
        if (categories)
            kind->category = categories[kind->category];
    }
    free(states);
    free(categories);
    return ok || fail_memory(err);
}

bool catalog_drop_unread_sources(struct catalog *catalog, struct error *err)
{
    uint32_t *new_ids = allocate(catalog->sources.count, sizeof *new_ids);
    if (!new_ids)
        return fail_memory(err);
    struct catalog_warning *warnings = catalog->warnings.items;
    for (size_t i = 0; i < catalog->warnings.count; i++)
        if (warnings[i].source != NO_ID)
            new_ids[warnings[i].source] = NO_ID; /* for now, a mark */

    uint32_t kept = 0;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        if (new_ids[i] == NO_ID || catalog->sources.items[i].format[0]) {
            new_ids[i] = kept;
            catalog->sources.items[kept++] = catalog->sources.items[i];
        }
    }
    catalog->sources.count = kept;
    for (size_t i = 0; i < catalog->processes.count; i++)
        catalog->processes.items[i].source = new_ids[catalog->processes.items[i].source];
    for (size_t i = 0; i < catalog->warnings.count; i++)
        if (warnings[i].source != NO_ID)
            warnings[i].source = new_ids[warnings[i].source];
    free(new_ids);
    return true;
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->threads.count; i++)
        free(catalog->threads.items[i].cpus);
    for (size_t i = 0; i < catalog->tables.count; i++)
        table_free(catalog->tables.items[i]);
    free(catalog->sources.items);
    free(catalog->processes.items);
    free(catalog->threads.items);
    free(catalog->counters.items);
    free(catalog->states.items);
    free(catalog->categories.items);
    free(catalog->kinds.items);
    free(catalog->warnings.items);
    free(catalog->tables.items);
    arena_free(&catalog->arena);
    *catalog = (struct catalog){0};
}
