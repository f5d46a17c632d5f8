/* layup cache list|clear. */
#include "cli/common/console.h"
#include "commands.h"

#include "layup/import/cache.h"

static bool list(const struct options *options, struct buffer *result, struct error *err)
{
    struct table *table = cache_list(err);
    if (!table)
        return false;
    tables_write(&table, 1, (struct range){0}, options->has_format ? options->format : TABLE_TEXT,
                 result);
    table_free(table);
    return true;
}

static bool clear(struct buffer *result, struct error *err)
{
    size_t count;
    uint64_t bytes;
    if (!cache_clear(&count, &bytes, err))
        return false;
    buffer_printf(result, "removed %zu trace%s from the cache, %s\n", count, count == 1 ? "" : "s",
                  format_size(bytes).text);
    return true;
}

enum { LIST, CLEAR };

const char *cache_choice(size_t index)
{
    static const char *const names[] = {[LIST] = "list", [CLEAR] = "clear"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

bool cache_command(const struct options *options, struct error *err)
{
    size_t action = LIST;
    if (options->paths.count > 1)
        return fail_as(err, ERROR_USAGE, "say 'layup cache list' or 'layup cache clear'");
    if (options->paths.count && !choices_find(cache_choice, options->paths.items[0], &action, err))
        return false;
    struct buffer result = {0};
    bool ok = (action == LIST ? list(options, &result, err) : clear(&result, err)) &&
              console_deliver(options, &result, err);
    buffer_free(&result);
    return ok;
}
