#include "layup/trace/catalog.h"

#include "order.h"

enum { PREFETCH_AHEAD = 16 };

typedef int name_order(const char *a, const char *b);

/* A million names lie all over memory, so most comparisons go by a key that is at hand. */
struct numbered_name {
    unsigned char key[20];
    uint32_t old_id;
};

/* The start of a name, written so that bytes compare as names do: a number's length goes first. */
static void make_key(const char *name, unsigned char *key, size_t size)
{
    for (size_t at = 0; *name && at + 1 < size;) {
        if (!is_digit(*name)) {
            key[at++] = (unsigned char)*name++;
            continue;
        }
        name += strspn(name, "0");
        size_t length = strspn(name, "0123456789");
        key[at++] = '0';
        key[at++] = (unsigned char)MIN(length, UINT8_MAX);
        if (length >= UINT8_MAX)
            return;
        memcpy(key + at, name, MIN(length, size - at));
        at += length;
        name += length;
    }
}

struct sorting {
    const struct catalog_name *names;
    name_order *order;
};

static int compare_numbered(const void *a, const void *b, void *context)
{
    const struct numbered_name *x = a, *y = b;
    const struct sorting *sorting = context;
    int by_key = memcmp(x->key, y->key, sizeof x->key - 1); /* the last byte may be half a token */
    return by_key ? by_key
                  : sorting->order(sorting->names[x->old_id].text, sorting->names[y->old_id].text);
}

static bool is_sorted(const catalog_names *names, name_order *order)
{
    for (size_t i = 1; i < names->count; i++)
        if (order(names->items[i - 1].text, names->items[i].text) >= 0)
            return false;
    return true;
}

/* Stores each old id's new one in `*new_ids`, which stays NULL if none changes. */
static void sort_names(catalog_names *names, name_order *order, uint32_t **new_ids)
{
    if (is_sorted(names, order))
        return;
    size_t count = names->count, kept = 0;
    struct numbered_name *numbered = xcalloc(count, sizeof *numbered);
    struct catalog_name *sorted = xcalloc(count, sizeof *sorted);
    *new_ids = xcalloc(count, sizeof **new_ids);
    for (uint32_t i = 0; i < count; i++) {
        numbered[i].old_id = i;
        if (order == compare_state_names && is_last_state(names->items[i].text))
            memset(numbered[i].key, UINT8_MAX, sizeof numbered[i].key);
        else
            make_key(names->items[i].text, numbered[i].key, sizeof numbered[i].key);
    }
    struct sorting sorting = {names->items, order};
    qsort_r(numbered, count, sizeof *numbered, compare_numbered, &sorting);

    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&names->items[numbered[MIN(i + PREFETCH_AHEAD, count - 1)].old_id]);
        struct catalog_name name = names->items[numbered[i].old_id];
        if (i == 0 || compare_numbered(&numbered[i - 1], &numbered[i], &sorting) != 0)
            sorted[kept++] = name;
        sorted[kept - 1].colour = MIN(sorted[kept - 1].colour, name.colour);
        (*new_ids)[numbered[i].old_id] = (uint32_t)kept - 1;
    }
    free(numbered);
    free(names->items);
    *names = (catalog_names){sorted, kept, count};
}

void catalog_sort_names(struct catalog *catalog)
{
    uint32_t *states = NULL, *categories = NULL;
    sort_names(&catalog->states, compare_state_names, &states);
    sort_names(&catalog->categories, natural_compare, &categories);
    for (size_t i = 0; i < catalog->kinds.count; i++) {
        struct kind *kind = &catalog->kinds.items[i].kind;
        if (states)
            kind->state = states[kind->state];
        if (categories)
            kind->category = categories[kind->category];
    }
    free(states);
    free(categories);
}

static int64_t last_absolute_time(const struct catalog_source *source)
{
    return source->clock + source->last_time;
}

void catalog_share_job_ends(struct catalog *catalog)
{
    struct catalog_source *sources = catalog->sources.items;
    struct map latest_of_job = {0}, failure_of_job = {0};
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        uint32_t latest = map_get(&latest_of_job, sources[i].job);
        if (sources[i].is_in_job && (latest == NO_ID || last_absolute_time(&sources[i]) >
                                                            last_absolute_time(&sources[latest])))
            map_put(&latest_of_job, sources[i].job, i);
        if (sources[i].failure)
            map_put(&failure_of_job, sources[i].job, sources[i].failure);
    }
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        if (!sources[i].is_in_job)
            continue;
        int64_t last = last_absolute_time(&sources[map_get(&latest_of_job, sources[i].job)]);
        sources[i].last_time = MIN(sum_add(last, -sources[i].clock), TIME_LIMIT);
        uint32_t failure = map_get(&failure_of_job, sources[i].job);
        sources[i].failure = failure == NO_ID ? 0 : failure;
    }
    map_free(&latest_of_job);
    map_free(&failure_of_job);
}

void catalog_drop_unread_sources(struct catalog *catalog)
{
    uint32_t *new_ids = xcalloc(catalog->sources.count, sizeof *new_ids);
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
