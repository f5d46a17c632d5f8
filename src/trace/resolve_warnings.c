/* Turns counted warnings into sentences, one for each kind of trouble however many files have it.
 */
#include "resolve.h"

#include "layup/base/file.h"

#include <inttypes.h>

struct entry {
    const struct catalog_warning *warning;
    const char *path;
    size_t files;
    uint64_t count;
};

static int compare_places(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    int order = natural_compare(x->path, y->path);
    order = order ? order : COMPARE(x->warning->place, y->warning->place);
    return order ? order : strcmp(x->warning->what, y->warning->what);
}

static int compare_texts(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    int order = strcmp(x->warning->what, y->warning->what);
    return order ? order : compare_places(a, b);
}

void catalog_word_warning(const struct catalog_warning *warning, struct buffer *out)
{
    const char *unit = warning->unit == AT_LINE ? "line" : "byte";
    buffer_add_string(out, warning->what);
    if (warning->count > 1)
        buffer_printf(out, " (%s times%s", format_count(warning->count).text,
                      warning->unit == AT_NOWHERE ? ")" : ", first ");
    if (warning->unit != AT_NOWHERE)
        buffer_printf(out, "%sat %s %" PRIu64 ")", warning->count > 1 ? "" : " (", unit,
                      warning->place);
}

static void word(const struct entry *entry, struct buffer *out)
{
    struct catalog_warning in_all_files = *entry->warning;
    in_all_files.count = entry->count;
    buffer_add_string(out, path_last_part(entry->path));
    if (entry->files > 1)
        buffer_printf(out, " and %zu other file%s", entry->files - 1, entry->files > 2 ? "s" : "");
    buffer_add_string(out, out->size ? ": " : "");
    catalog_word_warning(&in_all_files, out);
}

/* Files whose clocks have nothing to do with each other would show as slivers far apart. */
static bool has_distant_files(const struct resolving *resolving)
{
    const int64_t distant = 24 * 3600 * NS_PER_SECOND;
    const struct trace *trace = &resolving->out->trace;
    uint32_t first_source = NO_ID;
    for (size_t i = 0; i < trace->thread_count; i++)
        if (trace->threads[i].life.from == 0)
            first_source = trace->threads[i].source;

    int64_t first_ends = 0, others_begin = INT64_MAX;
    for (size_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        if (thread->source == first_source)
            first_ends = MAX(first_ends, thread->life.to);
        else
            others_begin = MIN(others_begin, thread->life.from);
    }
    return others_begin != INT64_MAX && others_begin - first_ends > distant;
}

void resolve_warnings(struct resolving *resolving)
{
    const struct catalog *catalog = resolving->catalog;
    struct trace *trace = &resolving->out->trace;
    struct entry *entries = SCRATCH(resolving, catalog->warnings.count, struct entry);
    const char **sentences = KEPT(resolving, catalog->warnings.count + 1, const char *);
    for (size_t i = 0; i < catalog->warnings.count; i++) {
        const struct catalog_warning *warning = &catalog->warnings.items[i];
        const char *path =
            warning->source == NO_ID ? "" : catalog->sources.items[warning->source].path;
        entries[i] = (struct entry){warning, path, 1, warning->count};
    }

    qsort(entries, catalog->warnings.count, sizeof *entries, compare_texts);
    size_t count = 0;
    const char *previous_path = "";
    for (size_t i = 0; i < catalog->warnings.count; i++) {
        struct entry next = entries[i];
        if (count > 0 && strcmp(entries[count - 1].warning->what, next.warning->what) == 0) {
            entries[count - 1].files += strcmp(previous_path, next.path) != 0;
            entries[count - 1].count += next.count;
        } else {
            entries[count++] = next;
        }
        previous_path = next.path;
    }
    qsort(entries, count, sizeof *entries, compare_places);

    struct buffer sentence = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_clear(&sentence);
        word(&entries[i], &sentence);
        sentences[i] = arena_copy(&resolving->out->arena, buffer_text(&sentence));
    }
    if (has_distant_files(resolving))
        sentences[count++] = "the files lie more than a day apart; if their clocks are unrelated, "
                             "--align start starts each at zero";
    trace->warnings = sentences;
    trace->warning_count = count;
    buffer_free(&sentence);
}
