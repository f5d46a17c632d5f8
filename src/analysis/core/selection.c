#include "layup/analysis/selection.h"

bool selection_includes(const struct trace *trace, const struct selection *selection,
                        uint32_t thread, uint32_t kind)
{
    const struct kind *about = &trace->kinds[kind];
    if (selection->hidden_states && selection->hidden_states[about->state])
        return false;
    if (!selection->rows)
        return true;
    uint32_t row = trace_row_of(trace, selection->view, thread, about->cpu);
    return row != NO_ID && selection->rows[row];
}

/* Like text_split(), but passes over a separator that follows a backslash. */
static struct text split_unescaped(struct text *rest, char separator)
{
    size_t at = 0;
    while (at < rest->size && rest->data[at] != separator)
        at += rest->data[at] == '\\' ? 2 : 1;
    struct text first = {rest->data, MIN(at, rest->size)};
    *rest = text_after(*rest, at + 1);
    return first;
}

/* Takes one character off both if they agree. Neither is empty, and the pattern is at no star. */
static bool take_match(struct text *pattern, struct text *subject)
{
    bool is_any = pattern->data[0] == '?';
    if (pattern->data[0] == '\\' && pattern->size > 1)
        *pattern = text_after(*pattern, 1);
    return text_next_character(pattern) == text_next_character(subject) || is_any;
}

/* Only the latest star is ever tried again, which bounds the cost by the product of the sizes. */
static bool wildcards_match(struct text pattern, struct text subject)
{
    struct text after_star = {0}, retry = {0};
    bool has_star = false;
    for (;;) {
        if (pattern.size > 0 && pattern.data[0] == '*') {
            after_star = pattern = text_after(pattern, 1);
            retry = subject;
            has_star = true;
        } else if (subject.size == 0) {
            return pattern.size == 0;
        } else if (pattern.size == 0 || !take_match(&pattern, &subject)) {
            if (!has_star)
                return false;
            text_next_character(&retry);
            pattern = after_star;
            subject = retry;
        }
    }
}

/* "3-7", or "3" alone. */
static bool range_holds(struct text range, struct text subject)
{
    bool has_dash = memchr(range.data, '-', range.size) != NULL;
    struct text first = text_split(&range, '-');
    int64_t low, high, number;
    return parse_integer(first, &low) && parse_integer(has_dash ? range : first, &high) &&
           parse_integer(subject, &number) && low <= number && number <= high;
}

static bool part_matches(struct text part, struct text subject)
{
    return wildcards_match(part, subject) || range_holds(part, subject);
}

/* Where nodes have names, numbers stand for ranks. */
static bool holds_ranks(const struct trace *trace, const struct row *row, struct text owner,
                        struct text range)
{
    int64_t number;
    if (row->cpu != NO_CPU || parse_integer(owner, &number))
        return false;
    for (size_t i = 0; i < row->thread_count; i++)
        if (range_holds(range, text_of(trace->ranks[trace->threads[row->threads[i]].rank].label)))
            return true;
    return false;
}

static bool row_matches(const struct trace *trace, const struct row *row, struct text item)
{
    struct text label = text_of(row->label);
    if (part_matches(item, label) || (*row->name && wildcards_match(item, text_of(row->name))))
        return true;
    const char *colon = strrchr(row->label, ':');
    if (!colon)
        return holds_ranks(trace, row, label, item);

    struct text owner = {row->label, (size_t)(colon - row->label)};
    struct text member_part = item, owner_part = split_unescaped(&member_part, ':');
    if (owner_part.size < item.size)
        return part_matches(owner_part, owner) && part_matches(member_part, text_of(colon + 1));
    return part_matches(item, owner) || holds_ranks(trace, row, owner, item);
}

static size_t count_set(const bool *flags, size_t count)
{
    size_t set = 0;
    for (size_t i = 0; i < count; i++)
        set += flags[i];
    return set;
}

bool *rows_matching(const struct trace *trace, enum view view, const char *pattern,
                    size_t *match_count)
{
    const struct rows *rows = &trace->rows[view];
    bool *matched = xcalloc(rows->count, sizeof *matched);
    for (struct text rest = text_of(pattern); rest.size > 0;) {
        struct text item = split_unescaped(&rest, ','), bare = text_trim(item);
        for (size_t i = 0; i < rows->count; i++)
            matched[i] = matched[i] || row_matches(trace, &rows->items[i], item) ||
                         (bare.size < item.size && row_matches(trace, &rows->items[i], bare));
    }
    *match_count = count_set(matched, rows->count);
    return matched;
}

bool list_matches(const char *pattern, const char *name)
{
    for (struct text rest = text_of(pattern); rest.size > 0;) {
        struct text item = split_unescaped(&rest, ','), bare = text_trim(item);
        if (part_matches(item, text_of(name)) ||
            (bare.size < item.size && part_matches(bare, text_of(name))))
            return true;
    }
    return false;
}

bool *states_matching(const struct trace *trace, const char *pattern, size_t *match_count)
{
    bool *matched = xcalloc(trace->state_count, sizeof *matched);
    for (size_t i = 0; i < trace->state_count; i++)
        matched[i] = list_matches(pattern, trace->states[i].name);
    *match_count = count_set(matched, trace->state_count);
    return matched;
}

struct text pattern_next_item(struct text *rest)
{
    return split_unescaped(rest, ',');
}

void pattern_add_name(struct buffer *pattern, const char *name)
{
    if (pattern->size)
        buffer_add_byte(pattern, ',');
    for (const char *at = name; *at; at++) {
        bool is_at_edge = at == name || !at[1];
        if (strchr(",*?\\", *at) || (at == name && is_digit(*at)) || (is_at_edge && *at == ' '))
            buffer_add_byte(pattern, '\\');
        buffer_add_byte(pattern, *at);
    }
}
