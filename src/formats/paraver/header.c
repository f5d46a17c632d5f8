#include "header.h"

#include "layup/base/lines.h"
#include "layup/trace/model.h"

static bool take(struct text *rest, const char *prefix)
{
    bool is_there = text_starts(*rest, prefix);
    *rest = text_after(*rest, is_there ? strlen(prefix) : 0);
    return is_there;
}

static bool take_number(struct text *rest, int64_t limit, int64_t *number)
{
    struct text digits = {rest->data, 0};
    while (digits.size < rest->size && is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = text_after(*rest, digits.size);
    return parse_integer(digits, number) && *number <= limit;
}

/* "2(48,48)", or "2" */
static bool take_nodes(struct paraver_header *header, struct text *rest)
{
    int64_t count, total = 0;
    if (!take_number(rest, INT32_MAX, &count))
        return false;
    if (!take(rest, "("))
        return true;
    for (; take_number(rest, INT32_MAX, &count); take(rest, ",")) {
        ARRAY_PUSH(&header->cpus_before, total);
        total += count;
    }
    return take(rest, ")");
}

/* "2(1:1,4:2)", and then perhaps ",3" for its communicators */
static bool take_application(struct paraver_header *header, struct text *rest, int64_t *threads)
{
    int64_t count;
    ARRAY_PUSH(&header->first_tasks, header->tasks.count);
    do {
        if (!(take(rest, ":") || take(rest, ",")) || !take_number(rest, INT32_MAX, &count))
            return false;
    } while (!take(rest, "("));
    for (struct paraver_task task; take_number(rest, INT32_MAX, &task.thread_count);
         take(rest, ",")) {
        if (!take(rest, ":") || !take_number(rest, INT32_MAX, &task.node))
            return false;
        task.first_thread = *threads;
        *threads += task.thread_count;
        ARRAY_PUSH(&header->tasks, task);
    }
    return take(rest, ")");
}

bool paraver_parse_header(struct paraver_header *header, struct text line)
{
    int64_t applications, threads = 0;
    text_split(&line, ')'); /* the date */
    if (!take(&line, ":") || !take_number(&line, TIME_LIMIT, &header->end))
        return false;
    header->tick = take(&line, "_ns") ? 1 : take(&line, "_ms") ? 1000000 : 1000;
    take(&line, "_us");
    if (!take(&line, ":") || !take_nodes(header, &line) || !take(&line, ":") ||
        !take_number(&line, INT32_MAX, &applications))
        return false;
    for (int64_t i = 0; i < applications; i++)
        if (!take_application(header, &line, &threads))
            return false;
    ARRAY_PUSH(&header->first_tasks, header->tasks.count);
    return true;
}

void paraver_read_rows(struct paraver_header *header, struct input *row_file)
{
    struct lines lines = {.input = row_file};
    bool is_in_nodes = false, is_in_threads = false;
    for (struct text line; lines_next(&lines, &line);) {
        line = text_trim(line);
        if (text_starts(line, "LEVEL ")) {
            is_in_nodes = text_starts(line, "LEVEL NODE");
            is_in_threads = text_starts(line, "LEVEL THREAD");
        } else if (line.size && is_in_nodes) {
            ARRAY_PUSH(&header->hosts, arena_copy(&header->arena, line));
        } else if (line.size && is_in_threads) { /* "THREAD 1.2.1" only repeats the numbers */
            ARRAY_PUSH(&header->thread_names,
                       text_starts(line, "THREAD ") ? "" : arena_copy(&header->arena, line));
        }
    }
    lines_free(&lines);
}

uint32_t paraver_rank(const struct paraver_header *header, int64_t application, int64_t task)
{
    if (application < 1 || (uint64_t)application >= header->first_tasks.count || task < 1)
        return NO_ID;
    uint64_t rank = header->first_tasks.items[application - 1] + (uint64_t)task - 1;
    return rank < header->first_tasks.items[application] ? (uint32_t)rank : NO_ID;
}

void paraver_header_free(struct paraver_header *header)
{
    free(header->cpus_before.items);
    free(header->first_tasks.items);
    free(header->tasks.items);
    free(header->hosts.items);
    free(header->thread_names.items);
    arena_free(&header->arena);
}
