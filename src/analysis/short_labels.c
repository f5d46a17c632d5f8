#include "short_labels.h"

#include "layup/base/array.h"

#include <ctype.h>

#define CUT "..."
enum { CUT_SIZE = 3, HEAD = 26, REST = LABEL_LIMIT - HEAD - CUT_SIZE, WORD_LIMIT = 12 };

struct entry {
    const char *whole, *brief;
    const char **place;
};

/* Moves back to where a character begins. */
static size_t character_start(const char *text, size_t at)
{
    for (size_t steps = 0; steps < 3 && at > 0 && (text[at] & 0xC0) == 0x80; steps++)
        at--;
    return at;
}

static bool is_too_long(const char *label)
{
    struct text rest = text_of(label);
    for (size_t i = 0; i < LABEL_LIMIT && rest.size > 0; i++)
        text_next_character(&rest);
    return rest.size > 0;
}

static size_t common_size(const char *a, const char *b)
{
    size_t size = 0;
    while (a[size] && a[size] == b[size])
        size++;
    return size;
}

/* Its start, and the word at `telling`, where it parts from the label that is most like it. */
static const char *brief_of(const char *label, size_t telling, struct arena *arena)
{
    size_t size = strlen(label), from = telling;
    if (telling + WORD_LIMIT < LABEL_LIMIT - CUT_SIZE)
        return arena_printf(arena, "%.*s" CUT, (int)character_start(label, LABEL_LIMIT - CUT_SIZE),
                            label);
    while (telling - from < WORD_LIMIT && isalnum((unsigned char)label[from - 1]))
        from--;
    from = character_start(label, MIN(from, size - REST));
    size_t to =
        size - from <= REST + CUT_SIZE ? size : character_start(label, from + REST - CUT_SIZE);
    return arena_printf(arena, "%.*s" CUT "%.*s%s", (int)character_start(label, HEAD), label,
                        (int)(to - from), label + from, to < size ? CUT : "");
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(a->brief, b->brief);
    return order ? order : strcmp(a->whole, b->whole);
}

/* The entries are in order of their whole labels. */
static void choose_briefs(struct entry *entries, size_t count, struct arena *arena)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *whole = entries[first].whole;
        while (end < count && strcmp(entries[end].whole, whole) == 0)
            end++;
        size_t before = first > 0 ? common_size(entries[first - 1].whole, whole) : 0;
        size_t after = end < count ? common_size(entries[end].whole, whole) : 0;
        const char *brief = brief_of(whole, MAX(before, after), arena);
        for (size_t i = first; i < end; i++)
            entries[i].brief = brief;
    }
}

bool shorten_labels(const char **labels, size_t count, struct arena *arena)
{
    ARRAY(struct entry) list = {0};
    for (size_t i = 0; i < count; i++)
        if (is_too_long(labels[i]))
            arena->failed |= !ARRAY_PUSH(&list, (struct entry){labels[i], "", &labels[i]});
    ARRAY_SORT(&list, compare_entries);
    choose_briefs(list.items, list.count, arena);
    ARRAY_SORT(&list, compare_entries);

    /* What is still alike is numbered. */
    for (size_t i = 0, number = 1; i < list.count; i++) {
        const struct entry *entry = &list.items[i];
        if (i > 0 && strcmp(entry->brief, entry[-1].brief) == 0)
            number += strcmp(entry->whole, entry[-1].whole) != 0;
        else
            number = 1;
        *entry->place =
            number > 1 ? arena_printf(arena, "%s #%zu", entry->brief, number) : entry->brief;
    }
    free(list.items);
    return list.count > 0;
}
