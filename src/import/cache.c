#include "layup/import/cache.h"

#include "cache_folder.h"
#include "layup/base/atomic_file.h"
#include "layup/store/store_file.h"

#include <errno.h>
#include <time.h>

static bool find_all(struct arena *arena, cache_entries *entries, struct error *err)
{
    return cache_find_entries(arena, cache_usual_folder(arena), entries, err) &&
           cache_find_entries(arena, cache_spare_folder(arena, false), entries, err);
}

static struct value whole_number(uint64_t number)
{
    return (struct value){.type = VALUE_COUNT, .integer = (int64_t)number};
}

static void describe(const struct cache_entry *entry, struct table *table, size_t row)
{
    char used[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){entry->used / NS_PER_SECOND}, &local))
        strftime(used, sizeof used, "%Y-%m-%d %H:%M", &local);
    *table_at(table, row, 2) = whole_number(entry->size);
    *table_at(table, row, 3) =
        (struct value){.type = VALUE_TEXT, .text = arena_copy(&table->arena, text_of(used))};

    struct store_file about;
    struct error failure;
    table->rows[row].text = "(damaged)";
    if (store_file_describe(entry->path, &about, &failure)) {
        table->rows[row].text = arena_copy(&table->arena, buffer_text(&about.first_source));
        *table_at(table, row, 0) = whole_number(about.source_count);
        *table_at(table, row, 1) = whole_number(about.interval_count);
    }
    buffer_free(&about.first_source);
}

struct table *cache_list(struct error *err)
{
    static const char *const columns[] = {"files", "intervals", "bytes", "last used"};
    struct arena arena = {0};
    cache_entries entries = {0};
    uint64_t limit = 0, used = 0;
    struct table *table = cache_limit(&limit, err) && find_all(&arena, &entries, err)
                              ? table_new("trace", entries.count, COUNT_OF(columns), err)
                              : NULL;
    if (table) {
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            table->columns[i].text = columns[i];
        for (size_t i = 0; i < entries.count; i++) {
            describe(&entries.items[i], table, i);
            used += entries.items[i].size;
        }
        table_add_note(table, "%s of %s, in %s", format_size(used).text, format_size(limit).text,
                       text_of(cache_usual_folder(&arena)).data);
    }
    free(entries.items);
    arena_free(&arena);
    return table;
}

bool cache_clear(size_t *file_count, uint64_t *bytes, struct error *err)
{
    struct arena arena = {0};
    cache_entries entries = {0};
    bool ok = find_all(&arena, &entries, err);
    *file_count = *bytes = 0;
    for (size_t i = 0; ok && i < entries.count; i++) {
        ok = cache_remove(&arena, entries.items[i].path) ||
             fail(err, "cannot remove %s: %s", entries.items[i].path, strerror(errno));
        *file_count += ok;
        *bytes += ok ? entries.items[i].size : 0;
    }
    const char *folders[] = {cache_usual_folder(&arena), cache_spare_folder(&arena, false)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i]) {
            atomic_files_remove_abandoned(folders[i]);
            cache_remove_derived(folders[i], NULL);
        }
    }
    free(entries.items);
    arena_free(&arena);
    return ok;
}
